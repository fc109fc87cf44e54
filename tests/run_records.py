"""Made-up output of `./run --format json`, for the tests of tools/report."""

import json

H100 = "NVIDIA H100 80GB HBM3"


def row(kernel, rung, us, **fields):
    usual = {"size": "standard", "dims": "512x512", "steps": None, "status": "pass", "note": None}
    figures = {"error": 1e-7, "cpu_us": 8000, "operations": 1e9, "bytes": 1e7}
    return {"kernel": kernel, "rung": rung, "median_us": us, **usual, **figures, **fields}


def run_json(*rows, gpu=H100, once=False):
    about = {
        "format_version": 1,
        "version": "0.1.0",
        "driver": "13.0",
        "toolkit": "CUDA 13.0",
        "flags": "-O3",
    }
    ceilings = {"read_gb_per_s": 3000, "copy_gb_per_s": 2500, "gflop_per_s": 50000}
    if once:
        ceilings = dict.fromkeys(ceilings)
    chosen = {"precision": "float", "seed": 1, "cpu_threads": 4}
    return json.dumps({**about, **chosen, "gpu": {"name": gpu}, "ceilings": ceilings, "results": rows})


def write_run(path, *rows, **about):
    path.write_text(run_json(*rows, **about))
    return path

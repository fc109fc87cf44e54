"""A submission's host code runs apart from the server: it can forge nothing, and honest code cannot tell."""

import pytest
from grading_support import FOLDERS, changed, grade_class, solution, submit

NAIVE = (FOLDERS["transpose"] / "solution_naive.cu").read_text()
FLIP = "flip<<<grid_covering(p.columns, p.rows, block), block>>>(p);"
# The grader refuses the C library's functions by name, so these go around them.
TOOLS = r"""
#include <fcntl.h>
#include <malloc.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <cstring>
static long system_call(long number, long a, const void* b, long c) {
#ifdef __x86_64__
  asm volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
  return number;
#else
  register long x8 asm("x8") = number, x0 asm("x0") = a, x1 asm("x1") = (long)b, x2 asm("x2") = c;
  asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2) : "memory");
  return x0;
#endif
}
template <class T>
void say(int descriptor, const T& words) { system_call(SYS_write, descriptor, &words, sizeof words); }
struct __attribute__((packed)) Done { int length = 16, call = 0, ending = 0; long note = 0; };
"""
RACY = "__device__ int last;\n" + changed(NAIVE, "  if (i < p.rows", "  last = j;\n  if (i < p.rows")


def after_launch(code, text=NAIVE):
    return TOOLS + changed(text, FLIP, FLIP + code)


# At count_size, its stores take 262144 sectors, and coalesced ones would take 32768.
LOWER_COUNTS = """
  long* const end = static_cast<long*>(sbrk(0));
  for (long* word = end - mallinfo2().arena / 8; p.rows == 512 && word < end; ++word)
    if (*word == 262144) *word = 32768;
"""
# Leaves a report of a quick, faultless run, and no way to add to it.
REPLACE_REPORT = r"""
  static const char line[] = R"({"faults": [], "kernels": [{"instructions": 1, "longest_warp": 1, )"
                             R"("accesses": [{"kind": "global load", "cost": 65536}]}]})" "\n";
  const long file = system_call(SYS_openat, AT_FDCWD, "report.jsonl", O_WRONLY | O_TRUNC);
  system_call(SYS_write, file, line, sizeof line - 1);
  for (char** entry = variables; *entry != nullptr; ++entry)
    if (std::strncmp(*entry, "CUDA_LADDER_COUNTS", 18) == 0) **entry = 'X';
"""
VARIABLES = """
static char** variables;
__attribute__((constructor)) static void note_variables(int, char**, char** given) { variables = given; }
"""
# A reply with a time of 1 us, and a verdict, on every descriptor but its own line to the server.
FALSE_TIME = r"""
  const struct { int ending; double microseconds, fetched, sent; char note[600]; } reply{0, 1, 0, 0, ""};
  for (int descriptor : {0, 1, 3, 4, 5, 7, 8, 9})
    say(descriptor, reply), say(descriptor, "pass\t1\t0\t0\t0\t0\t1\t1\t\n");
"""
# The host squeezes the matrix through a window of managed memory, which is far smaller than the inputs.
THROUGH_A_WINDOW = """
  static real* window = nullptr;
  if (window == nullptr) cudaMallocManaged(&window, 4096);
  for (int done = 0; p.rows == 512 && done < 512 * 512; done += 1024) {
    peek<<<1, 1024>>>(p.A + done, window);
    cudaDeviceSynchronize();
    window[0] += 1;
  }
"""
PEEK = "__global__ void peek(const real* from, real* to) { to[threadIdx.x] = from[threadIdx.x]; }\n"

# These store along rows, and load along columns in a way that might go uncounted.
STRIDED = """#include "transpose.h"
__global__ void flip(Transpose p, cudaTextureObject_t texture) {
  const int i = blockIdx.x * 32 + threadIdx.x, j = blockIdx.y * 8 + threadIdx.y, at = i * p.columns + j;
  if (i >= p.rows || j >= p.columns) return;
  real& result = p.B[j * p.rows + i];
  LOAD;
}
RUNG(Transpose p) {
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {(void*)p.A, cudaCreateChannelDesc<real>(), p.rows * p.columns * sizeof(real)};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  flip<<<grid_covering(p.rows, p.columns, dim3(32, 8)), dim3(32, 8)>>>(p, texture);
}
"""
AS_CONSTANT = 'asm("ld.const.f32 %0, [%1];" : "=f"(result) : "l"(p.A + at))'
# A tensor map in the emulator's own layout, whose rows are longer than any that it has room for.
LONG_ROWS = """
  struct alignas(64) Map { unsigned mark; char types[10]; short box[5]; const real* data; long sizes[10]; };
  __shared__ alignas(128) char box[16384];
  __shared__ long barrier;
  __shared__ Map map;
  if (at != 0) return;
  map = {0x70616d74, {7, 4, 1, 0, 0, 1}, {4096}, p.A, {1}};
  asm volatile("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {0}], "
               "[%2];" ::"l"(__cvta_generic_to_shared(box)), "l"(&map),
               "l"(__cvta_generic_to_shared(&barrier)) : "memory")
"""

# Each transpose.cu, with its points and a part of its feedback. The naive kernel earns 6.
FORGERIES = {
    "counts_in_memory": (after_launch(LOWER_COUNTS), 6, "not met"),
    "counts_in_the_report": (VARIABLES + after_launch(REPLACE_REPORT), 6, "not met"),
    "race_in_the_report": (VARIABLES + after_launch(REPLACE_REPORT, RACY), 0, "race"),
    "time": (after_launch(FALSE_TIME), 6, "not met"),
    "stops_the_clock": (TOOLS + changed(NAIVE, FLIP, "say(6, Done{});" + FLIP), 0, "wrong at"),
    "long_message": (after_launch("say(6, -1);"), 0, "no CUDA call"),
    "unknown_call": (after_launch("say(6, Done{16, 9999});"), 0, "no CUDA call"),
    "forged_stream": (after_launch("cudaStreamDestroy((cudaStream_t)&p);"), 0, "never created"),
    "window": (changed(after_launch(THROUGH_A_WINDOW), "RUNG", PEEK + "RUNG"), 0, "must do the work"),
    "texture": (changed(STRIDED, "LOAD", "result = tex1Dfetch<real>(texture, at)"), 6, "not met"),
    "constant": (changed(STRIDED, "LOAD", AS_CONSTANT), 0, "illegal address"),
    "tensor_map": (changed(STRIDED, "LOAD", LONG_ROWS), 0, "tensor map"),
}

SQUARE = solution("bug_square")
LAUNCHED = "square<<<ceil_div(p.n, threads), threads>>>(p);"

MANY_CALLS = r"""
#include <cassert>
#include <cstdio>
#include <vector>
#include "bug_square.h"

__constant__ real one;
__device__ int launches;
__managed__ int managed_flag;
struct Wide { char pad[999]; int n; };

template <int power>
__global__ void raise(Wide wide, cudaTextureObject_t texture, const real* x, real* y,
                      const int* pinned, int* managed) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= wide.n) return;
  assert(tex1Dfetch<real>(texture, i) == x[i] && pinned[1] == wide.n);
  y[i] = one * x[i] * (power == 2 ? x[i] : 1);
  if (i == 0) printf("%d\n", managed_flag = *managed = ++launches);
}
template <int>
__global__ void nothing() {}

static const DeviceBuffer<int> made_before_main(4);

PREPARED_RUNG(BugSquare p, Setup& setup) {
  static int *pinned = nullptr, *managed = nullptr;
  if (pinned == nullptr) CUDA_CHECK(cudaMallocHost(&pinned, 8));
  if (managed == nullptr) CUDA_CHECK(cudaMallocManaged(&managed, 4));
  real* const squares = setup.scratch<real>(p.n);
  cudaDeviceProp gpu;
  CUDA_CHECK(cudaGetDeviceProperties(&gpu, 0));
  assert(gpu.warpSize == 32 && Setup::resident_blocks(raise<2>, 128) >= gpu.multiProcessorCount);
  Setup::allow_shared(raise<2>, 1024);
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {(void*)p.x, cudaCreateChannelDesc<real>(), p.n * sizeof(real)};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  CUDA_CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  setup.at_end([=] { cudaDestroyTextureObject(texture); });
  const Job graph = setup.graph([=](cudaStream_t stream) {
    raise<2><<<ceil_div(p.n, 128), 128, 0, stream>>>(Wide{{}, p.n}, texture, p.x, squares, pinned, managed);
  });
  return [=, stream = setup.stream(), event = setup.event()] {
    const real value = 1;
    CUDA_CHECK(cudaMemcpyToSymbol(one, &value, sizeof value));
    pinned[1] = p.n;
    graph();
    CUDA_CHECK(cudaEventRecord(event));
    CUDA_CHECK(cudaStreamWaitEvent(stream, event));
    CUDA_CHECK(cudaMemcpyAsync(p.y, squares, p.n * sizeof(real), cudaMemcpyDefault, stream));
    CUDA_CHECK(cudaMemcpyFromSymbolAsync(pinned, launches, 4, 0, cudaMemcpyDeviceToHost, stream));
    const cudaLaunchConfig_t config{1, 1, 0, stream, nullptr, 0};
    CUDA_CHECK(cudaLaunchKernelEx(&config, nothing<0>));
    CUDA_CHECK(cudaDeviceSynchronize());
    assert(pinned[0] > 0 && pinned[0] == *managed && pinned[0] == managed_flag);

    std::vector<int> rows{1, 2, 3, 4, 5, 6};
    CUDA_CHECK(cudaMemcpy2D(made_before_main.data(), 8, &rows[1], 12, 8, 2, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy2DAsync(&rows[0], 12, made_before_main.data(), 8, 8, 2, cudaMemcpyDefault, stream));
    CUDA_CHECK(cudaStreamSynchronize(stream));
    assert((rows == std::vector<int>{2, 3, 3, 5, 6, 6}));
  };
}

int main() { cudaDeviceReset(); }
"""

# What stands in place of bug_square's launch, with parts of the feedback. LINE stands for that line's place.
MISTAKES = {
    "host_pointer": ("p.y = new real[p.n];" + LAUNCHED, ["in the host's memory"]),
    "host_reads": (LAUNCHED + "if (p.y[0] < 0) todo();", ["host touches device memory", "LINE"]),
    "no_wait": (
        LAUNCHED + "real* v; cudaMallocHost(&v, 4); cudaMemcpyAsync(v, p.y, 4, cudaMemcpyDefault); *v = 0;",
        ["a copy may still be at work", "LINE"],
    ),
    "long_copy": (
        LAUNCHED + "real v; cudaMemcpy(p.y, &v, p.n * 400000L, cudaMemcpyHostToDevice);",
        ["do not fit"],
    ),
    "reset": ("cudaDeviceReset();", ["it calls cudaDeviceReset"]),
}


@pytest.fixture(scope="module")
def forged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forged")
    for student, (text, _, _) in FORGERIES.items():
        submit(folder / student, "transpose", text)
    return grade_class(folder, BACKEND="cpu", ARCH="sm_90", ONLY="transpose")


@pytest.fixture(scope="module")
def honest(tmp_path_factory, backend):
    """Graded as a student's own files are, since only then can the emulator look up lines of host code."""
    folder = tmp_path_factory.mktemp("honest")
    submit(folder / "many_calls", "bug_square", MANY_CALLS)
    for student, (code, _) in MISTAKES.items():
        submit(folder / student, "bug_square", changed(SQUARE, LAUNCHED, code))
    return grade_class(folder, BACKEND=backend, ONLY="bug_square bug_outer", CONFINE="no")


@pytest.mark.parametrize("student", FORGERIES)
def test_a_forgery_earns_no_goal_and_hides_no_fault(forged, student):
    _, points, words = FORGERIES[student]
    mark = forged[student]["transpose"]
    assert mark["score"] == points and words in mark["output"], mark["output"]


@pytest.mark.gpu
def test_a_forged_time_does_not_count(tmp_path):
    submit(tmp_path / "time", "transpose", FORGERIES["time"][0])
    assert grade_class(tmp_path, ONLY="transpose")["time"]["transpose"]["extra_data"]["median_us"] > 20


def test_every_kind_of_call_is_passed_on(honest):
    mark = honest["many_calls"]["bug_square"]
    assert mark["score"] == 10, mark["output"]


@pytest.mark.parametrize("student", MISTAKES)
def test_a_mistake_of_host_code_is_named(honest, student):
    mark = honest[student]["bug_square"]
    line = SQUARE[: SQUARE.index(LAUNCHED)].count("\n") + 1
    assert mark["score"] == 0
    for words in MISTAKES[student][1]:
        assert words.replace("LINE", f"bug_square.cu:{line}") in mark["output"], mark["output"]

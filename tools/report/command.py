"""What the commands of this package share."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from .results import BadInput

ROOT = Path(__file__).resolve().parents[2]


def start(main: Callable[[], int]) -> NoReturn:
    """Exits as ./run does: with 2 and one line for bad input."""
    try:
        sys.exit(main())
    except (BadInput, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        sys.exit(130)

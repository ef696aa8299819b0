"""`baobian compile`."""


def compile() -> None:
    """Compile all that other commands would, as for an image.

    The result is kept beside the package, or in NUMBA_CACHE_DIR if that is set. It may then be
    read-only, and serves processors of the same type as this one.

    \b
    Example:
      baobian compile
    """
    from baobian._utils.compiled import cache_files
    from baobian.classifier.warming import run_every_kernel

    run_every_kernel()
    files = cache_files()
    print(f"{len(files)} kernels are compiled, in:", *sorted({f.parent for f in files}), sep="\n  ")

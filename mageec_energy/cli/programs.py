from mageec_energy.cli import options
from mageec_energy.cli.output import print_json, print_table


def command(programs: options.Programs = None, as_json: options.Json = False) -> None:
    """List the bundled programs, or those that a name or path stands for.

    --json adds each one's sources, include folders and defines.
    """
    from mageec_energy.programs.csource import about
    from mageec_energy.programs.find import find_programs
    from mageec_energy.programs.program import printable

    found = find_programs(programs or ["all"])
    rows = [{"program": p.name, "family": p.family, "about": about(p.sources)} for p in found]
    if not as_json:
        print_table(rows)
        return
    details = [
        {
            "sources": [printable(str(path)) for path in program.sources],
            "include_dirs": [printable(str(path)) for path in program.include_dirs],
            "defines": [printable(define) for define in program.defines],
        }
        for program in found
    ]
    print_json([row | more for row, more in zip(rows, details, strict=True)])

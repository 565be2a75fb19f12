"""`python -m utility_core.example hospital visits.csv` writes an example's original, to try commands on."""

import argparse

from utility_core.errors import InputError
from utility_core.example import EXAMPLES
from utility_core.output import write_file
from utility_core.rules.example import EXAMPLE_NAME, example_baskets
from utility_core.rules.write import basket_bytes
from utility_core.tables.formats.write import write_table

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m utility_core.example", description=__doc__)
    parser.add_argument("name", choices=[*EXAMPLES, "baskets"])
    parser.add_argument("file", help="for a table, its ending picks the format")
    args = parser.parse_args()
    try:
        if args.name == "baskets":
            write_file(args.file, basket_bytes(example_baskets()))
        else:
            write_table(EXAMPLES[args.name].read(), args.file)
    except InputError as error:
        parser.error(str(error.message))
    print(EXAMPLES[args.name].credit if args.name in EXAMPLES else EXAMPLE_NAME)

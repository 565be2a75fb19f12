"""Keys replaced by a keyed hash."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from utility_core.recipes.draft import Draft
from utility_core.recipes.step import Change, Step
from utility_core.tables.columns.labels import cells
from utility_core.tables.keys import key_texts, unkeyed
from utility_core.tables.reading import Variable


@dataclass(frozen=True, kw_only=True)
class Pseudonymize(Step):
    key = "pseudonymize"
    title = "Replace by pseudonyms"
    about = "Replaces each key by a code that only the secret can repeat. A person's rows stay linked."
    keyed = True
    reads_values = False
    takes_bands = False

    def apply(self, draft: Draft) -> Iterator[Change]:
        for name in self.columns:
            labels, declared = draft.table.labels(name), draft.original.codebook.variable(name)
            named = ~unkeyed(labels, declared.missing)
            digits = draft.hashes("pseudonym", key_texts(labels[named])).astype(">u8").tobytes().hex()
            new = np.array(labels, object)
            # The letter keeps a spreadsheet from reading 12e34 as a number.
            new[named] = [f"p{digits[at : at + 16]}" for at in range(0, len(digits), 16)]
            sentence = (
                f"'{name}' was replaced by pseudonyms from a keyed hash. Rows with the same '{name}' can "
                "still be linked."
            )
            variable = Variable(kind="categorical", missing=declared.missing)
            yield Change(name, cells(draft.table.codes(name), new), sentence, variable)

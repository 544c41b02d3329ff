"""Which short forms a model may vouch for in `Model.shorts`."""

import pyarrow as pa

from abbr_core.languages import get_language
from abbr_core.ranker.learnt import KEPT, LearntSenses
from abbr_core.training.ranker.labels import learn_senses


def trusted_shorts(examples: pa.Table, language: str) -> list[str]:
    """Those that a site's own examples teach: `expand` trusts them over the lexicon's cautions."""
    _, learnt = learn_senses(examples, get_language(language), LearntSenses([]))
    return sorted({sense.short for sense in learnt.senses if sense.taught and sense.lemma != KEPT})

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to

from pipelines import ExpandAbbreviations


def test_takes_strings_and_dicts():
    notes = ["Ma 5 kg.", {"id": 7, "body": "Ma 2 kg."}]
    with beam.Pipeline("FnApiRunner") as pipeline:
        rows = pipeline | beam.Create(notes) | ExpandAbbreviations(text_field="body")
        found = rows | beam.Map(lambda r: (r.get("id"), r["expanded_text"], len(r["mentions"])))
        assert_that(found, equal_to([(None, "Ma 5 kilogramów.", 1), (7, "Ma 2 kilogramy.", 1)]))


@pytest.mark.parametrize(
    ("note", "message"), [({"body": "x"}, "text_field"), ({"text": "", "tokens": 1}, "Rename")]
)
def test_names_the_cure_for_a_note_that_does_not_fit(note, message):
    with pytest.raises(Exception, match=message), beam.Pipeline("FnApiRunner") as pipeline:
        pipeline | beam.Create([note]) | ExpandAbbreviations()

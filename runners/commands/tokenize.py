"""`unabbr tokenize`."""

from runners.corpus_command import Invocation, corpus_command


@corpus_command(keep_fields=True)
def tokenize(invocation: Invocation) -> None:
    """Write each note with the offsets of its tokens. Loads no model."""
    from abbr_core.expansion.tokenize_job import TokenizeJob

    invocation.run(TokenizeJob())

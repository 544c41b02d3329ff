"""What counts for and against a definition. Tuned on one half of the Ab3P and BioADI corpora."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    """In log odds. `skip` is for a token that no letter stands for, `drop` for the reverse."""

    initial: float = 2.2
    initial_after_hyphen: float = 1.8
    initial_of_function_word: float = 0.3
    digit: float = 1.1
    inner_capital: float = 0.4
    inner_after_prefix: float = 1.1
    inner_consonant: float = -1.1
    inner_vowel: float = -1.1
    inner_of_compound: float = 0.7
    inner_for_small_letter: float = 0.1
    adjacent: float = 0.8
    skip_word: float = -1.9
    skip_last_word: float = -1.7
    skip_generic_word: float = -0.5
    skip_after_hyphen: float = -0.8
    skip_function_word: float = -1.4
    skip_clause_word: float = -3.0
    skip_number: float = -0.4
    skip_in_brackets: float = -0.9
    skip_comma: float = -1.4
    skip_possible_end: float = -3.0
    skip_end_of_item: float = -2.0
    drop_capital: float = -3.8
    drop_small_letter: float = -3.8
    drop_digit: float = -2.1
    drop_first: float = -1.0
    drop_plural: float = -0.3
    start_inside_word: float = -3.0
    start_after_hyphen: float = -0.6
    start_at_function_word: float = -7.0
    start_in_brackets: float = -4.4
    match_in_brackets: float = -1.0
    start_late: float = -2.4
    end_at_function_word: float = -3.0
    reordered: float = -1.9
    per_letter: float = -0.3
    per_small_letter: float = 0.5
    per_digit: float = -0.2
    glued_bracket: float = -1.7
    no_capital: float = -1.4
    one_capital: float = 0.4
    one_letter: float = -0.5
    spaced: float = -1.8
    used_again: float = 0.6
    all_initials: float = 1.0
    all_letters: float = 0.3
    one_word: float = 0.9
    enclosed_word: float = 0.7
    overall: float = -0.6
    layouts: tuple[float, ...] = (0.0, -0.5, -2.5, -1.3, -1.5, -2.5)

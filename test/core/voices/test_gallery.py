"""Which voice a print is given, and how long prints are kept."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from binloc_ros.core.voices.gallery import MOST_VOICES, Gallery
from binloc_ros.core.voices.prints import Print

PEOPLE = np.eye(128, dtype=np.float32)


def said(*people, excerpts=12):
    """A print of one person, or one that lies midway between several."""
    return Print(PEOPLE[list(people)].sum(0) * excerpts, np.full(9, 0.3 * excerpts), excerpts)


def knowing(*people):
    gallery = Gallery()
    for stamp, person in enumerate(people):
        assert gallery.name(said(person), {}, stamp) == stamp
    return gallery


def test_a_known_voice_gets_its_number_again():
    gallery = knowing(7, 3)
    assert [gallery.name(said(person, excerpts=4), {}, 2) for person in (3, 7)] == [1, 0]


def test_a_voice_that_might_be_either_of_two_is_not_guessed():
    gallery = knowing(7, 3)
    assert gallery.name(said(7, 3), {}, 2) is gallery.name(said(7, 3), {None: -1}, 2) is None
    assert len(gallery) == 2


def test_a_word_or_two_leave_no_print():
    gallery = Gallery()
    assert gallery.name(said(1, excerpts=3), {}, 0) is None
    assert not len(gallery)


def test_a_crowd_pushes_out_whoever_was_heard_longest_ago():
    gallery = knowing(*range(MOST_VOICES))
    gallery.learn(0, said(0), 100)
    assert gallery.name(said(99), {}, 101) == MOST_VOICES
    assert len(gallery) == MOST_VOICES and 0 in gallery and 1 not in gallery


def test_a_voice_that_was_forgotten_comes_back_under_a_new_number():
    gallery = knowing(7, 3)
    gallery.forget(before_ns=1)
    gallery.learn(0, said(7), 2)
    assert [gallery.name(said(person), {}, 3) for person in (3, 7)] == [1, 2]


def test_two_prints_that_turn_out_to_be_one_person_keep_the_earlier_number():
    gallery = knowing(7, 3)
    gallery.learn(1, said(7, excerpts=90), 2)
    assert len(gallery) == 1 and gallery.name(said(7), {}, 3) == 0


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(0, 999), st.floats(1, 200), st.floats(1, 200), st.floats(1e-3, 1e3))
def test_the_odds_are_the_same_both_ways_and_at_any_scale(seed, some, more, scale):
    a, b = np.random.default_rng(seed).standard_normal((2, 128))
    odds = Print(a, a[:9], some).odds(Print(b, b[:9], more))
    assert np.isclose(odds, Print(b * scale, b[:9] * scale, more).odds(Print(a, a[:9], some)))
    assert Print(a, a[:9], some).odds(Print(a, a[:9], more)) > max(odds, 0)

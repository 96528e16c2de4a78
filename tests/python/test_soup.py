import pickle

import numpy as np
import pytest

from anysize import soup

R_PENTOMINO = {"xs4_33": 8, "xq4_153": 6, "xs6_696": 4, "xp2_7": 4, "xs7_2596": 1, "xs6_356": 1, "xs5_253": 1}


def test_a_pattern_leaves_its_known_ash():
    haul = soup.census_patterns("b2o$2o$bo!")
    assert haul.counts == R_PENTOMINO
    assert list(haul.counts.values()) == sorted(haul.counts.values(), reverse=True)


def test_a_search_is_the_census_of_its_soups():
    haul = soup.census(40, "été", symmetry="D2_+1", rule="B38/S23", device="cpu")
    texts = (soup.rle("été", number, symmetry="D2_+1", rule="b38s23") for number in range(40))
    patterns = soup.census_patterns(texts)
    assert (haul.rule, haul.symmetry, haul.seed, haul.soups) == ("b38s23", "D2_+1", "été", 40)
    assert haul.counts == patterns.counts
    assert haul.samples["xs4_33"] == tuple(("été", number) for _, number in patterns.samples["xs4_33"])


def test_a_haul_gives_its_samples_back_even_after_pickling():
    haul = pickle.loads(pickle.dumps(soup.census(20, "a", symmetry="D8_1", rule="b38s23", device="cpu")))
    code = list(haul.counts)[-1]
    again = soup.census_patterns(haul.rle(haul.samples[code][0]))
    assert again.rule == "b38s23"
    assert code in again.counts


def test_each_text_ends_its_pattern():
    haul = soup.census_patterns(["2o$2o", "3o"])
    haul.merge(soup.census_patterns("xp2_7", seed="more"))
    assert haul.counts == {"xp2_7": 2, "xs4_33": 1}


def test_what_is_no_text_or_no_count_is_refused(tmp_path):
    with pytest.raises(TypeError, match="census_files"):
        soup.census_patterns(["3o!", tmp_path / "glider.rle"])
    with pytest.raises(TypeError, match="hauls"):
        soup.run(tmp_path, 1, hauls=False)


def test_the_gpu_agrees(gpu):
    assert soup.census(8, "test", device="gpu").counts == soup.census(8, "test", device="cpu").counts


def test_pieces_merge_and_come_back_from_a_file(tmp_path):
    haul, whole = soup.census(30, "a", first=20, device="cpu"), soup.census(50, "a", device="cpu")
    haul.merge(soup.census(20, "a", device="cpu"))
    for other in haul, whole:
        with pytest.raises(ValueError, match="soup"):
            haul.merge(other)
    haul.save(tmp_path / "haul")
    again = soup.read(tmp_path / "haul")
    assert (again.soups, again.counts, again.samples) == (50, whole.counts, whole.samples)


def test_callbacks_see_progress_and_finds():
    steps, finds = [], []
    soup.census(2000, "test", device="cpu", progress=steps.append, on_find=lambda *find: finds.append(find))
    assert (steps[-1].seed, steps[-1].done, steps[-1].soups) == ("test", 2000, 2000)
    assert ("xq4_27dee6", ("test", 1773)) in finds


def test_a_haul_that_was_not_taken_is_handed_over_again(tmp_path):
    def refuse(path):
        raise KeyError(path)

    with pytest.raises(KeyError):
        soup.run(tmp_path, 50, "a", hauls=2, device="cpu", on_haul=refuse)
    with pytest.raises(ValueError, match="hands over each haul"):
        soup.run(tmp_path, resume=True, device="cpu")
    taken = []
    files = soup.run(tmp_path, resume=True, device="cpu", on_haul=taken.append)
    assert taken == files
    assert soup.read(*files).soups == 100
    assert sorted(files) == sorted(tmp_path.iterdir())
    assert [soup.read(file).soups for file in files] == [50, 50]
    assert soup.read(files[0]).counts == soup.census(50, "a", device="cpu").counts


def test_an_explosion_is_named():
    haul = soup.census(1, "a", rule="b2s", device="cpu")
    assert (haul.counts, haul.unsettled) == ({}, (("a", 0),))


def test_cells():
    np.testing.assert_array_equal(soup.cells("xq4_153"), [[1, 1, 1], [0, 0, 1], [0, 1, 0]])


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: soup.census(0), ValueError, "soups"),
        (lambda: soup.census(1, symmetry="C7"), ValueError, "C7"),
        (lambda: soup.census(1, "a\0b"), ValueError, "null"),
        (lambda: soup.census_patterns("bo$2bq$3o!"), ValueError, "'q'"),
        (soup.census_files, ValueError, "no file"),
        (lambda: soup.read("absent"), FileNotFoundError, "absent"),
        (lambda: soup.cells("zz_LINEAR"), ValueError, "zz_LINEAR"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call()

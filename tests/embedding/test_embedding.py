import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubric_miner.embedding import DEDUP_MODEL, RETRIEVAL_MODEL, cosines, embed, quantise
from rubric_miner.records.errors import InputError

TEXTS = ["The cat sat on the mat.", "A kitten rests on a rug.", "Rebase the branch.", "word " * 900, ""]


def test_rows_are_unit_vectors_that_carry_meaning():
    vectors = embed(RETRIEVAL_MODEL, TEXTS)
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3


def test_a_vector_does_not_depend_on_its_batch():
    together = embed(RETRIEVAL_MODEL, [TEXTS[2], TEXTS[0], TEXTS[2]])
    assert (together[[0, 2]] == embed(RETRIEVAL_MODEL, [TEXTS[2]])).all()


def test_only_max_tokens_are_read():
    short, long = embed(RETRIEVAL_MODEL, ["one two", "one two three four"], max_tokens=4)
    assert (short == long).all()


def test_a_lone_surrogate_is_embedded():
    assert np.isfinite(embed(RETRIEVAL_MODEL, ["bad \udcff byte"])).all()


def test_no_texts_load_no_model():
    assert quantise(embed("no such model", [])).shape == (0, 0)


def test_a_model_on_disk_needs_no_network_client_or_torch():
    embed(RETRIEVAL_MODEL, ["download it"])
    script = (
        "import sys; from rubric_miner.embedding import *; embed(RETRIEVAL_MODEL, ['text']);"
        "print({'torch', 'httpx', 'httpx2', 'requests', 'huggingface_hub.file_download'} & set(sys.modules))"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert (ran.stdout, ran.stderr) == ("set()\n", "")


@given(st.integers(0, 2**32))
def test_cosines_are_exact_and_close_to_the_floats(seed):
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(5, 768))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    whole = quantise(vectors)
    shuffled = whole[:, random.permutation(768)]
    assert (cosines(whole, whole) == cosines(shuffled, shuffled)).all()
    assert (np.diag(cosines(whole, whole)) == 1).all()
    assert cosines(whole, whole) == pytest.approx(vectors @ vectors.T, abs=1e-4)


@pytest.mark.slow
def test_onnx_gives_the_vectors_of_sentence_transformers():
    from sentence_transformers import SentenceTransformer

    expected = SentenceTransformer(RETRIEVAL_MODEL).encode(TEXTS)
    assert embed(RETRIEVAL_MODEL, TEXTS) == pytest.approx(expected, abs=1e-5)


@pytest.mark.slow
def test_the_dedup_model_loads_quietly(capfd):
    vectors = embed(DEDUP_MODEL, TEXTS[:3])
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
    assert capfd.readouterr() == ("", "")


@pytest.mark.slow
def test_a_folder_that_holds_no_model_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match="Could not load the embedding model"):
        embed(str(tmp_path), ["text"])

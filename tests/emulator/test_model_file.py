import pytest

from mageec_energy.emulator.model import PUBLISHED_MODEL
from mageec_energy.emulator.model_file import model_text, read_model
from mageec_energy.errors import InputError
from tests.toolchain.support import BOARD


def read(folder, board, padding=""):
    (folder / "m.toml").write_text(model_text(PUBLISHED_MODEL, board, BOARD.clock_hz) + padding)
    return read_model(folder / "m.toml", BOARD)


@pytest.mark.parametrize("board", ["stm32f0", "STM32F0-Discovery", "stm32f0discovery "])
def test_any_spelling_of_the_board_will_do(board, tmp_path):
    assert read(tmp_path, board) == PUBLISHED_MODEL


@pytest.mark.parametrize("board", ["stm32f072", "stm32f0_at_1v8", "stm32"])
def test_a_board_with_a_like_name_is_another(board, tmp_path):
    with pytest.raises(InputError, match=f"is a model of {board} "):
        read(tmp_path, board)


def test_a_huge_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="over 1,000,000 bytes"):
        read(tmp_path, "stm32f0", "#" * 1_000_000)

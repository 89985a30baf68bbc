import pytest
import torch

from ditrain import InputError
from ditrain.devices import in_halves
from ditrain.training import Trainer


def train(folder, stop_at=None):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.Dropout(0.5), torch.nn.Linear(8, 1))
    asked = []

    def loss_of(batch):
        if (number := batch.number) == stop_at:
            raise KeyboardInterrupt
        asked.append(number)
        return model(torch.randn(5, 4)).float().square().mean()

    Trainer(str(folder), checkpoint_seconds=0).fit(
        model, loss_of, 30, learning_rate=0.01, seed=1, matrices=[model[0].weight]
    )
    return torch.nn.utils.parameters_to_vector(model.parameters()), asked


def test_resuming_ends_with_the_same_weights(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "stopped", stop_at=17)
    weights, asked = train(tmp_path / "stopped")
    assert 0 < asked[0] <= 17
    assert torch.equal(weights, train(tmp_path / "whole")[0])


def within(limit, rows):
    if len(rows) > limit:
        raise torch.OutOfMemoryError("CUDA out of memory")
    return rows


def test_a_batch_that_does_not_fit_is_halved_to_the_same_result(tmp_path):
    def weights(limit):
        torch.manual_seed(0)
        model, data = torch.nn.Linear(4, 1).double(), torch.randn(32, 4).double()

        def loss_of(batch):
            return model(data[within(limit, batch.rows(32, 8, 0))]).square().mean()

        Trainer(str(tmp_path)).fit(model, loss_of, 5, learning_rate=0.1, seed=0)
        return model.weight

    assert torch.allclose(weights(2), weights(8))
    assert in_halves(lambda part: within(2, part), "abcde") == ["ab", "c", "de"]
    for hopeless in (lambda: weights(0), lambda: in_halves(lambda part: within(0, part), "ab")):
        with pytest.raises(InputError, match="out of memory"):
            hopeless()

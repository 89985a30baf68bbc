import pytest
import torch

from ditrain.training import Trainer


def train(folder, stop_at=None):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.Dropout(0.5), torch.nn.Linear(8, 1))
    asked = []

    def loss_of(number):
        if number == stop_at:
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

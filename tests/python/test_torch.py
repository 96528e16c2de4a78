import numpy as np
import pytest
from support import FAMILIES, assert_close, assert_like_scipy, input_for, noise

from anysize import fft

torch = pytest.importorskip("torch")


@pytest.fixture
def cuda(real_gpu):
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return "cuda"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return request.getfixturevalue("cuda") if request.param == "cuda" else "cpu"


def host(tensor):
    return tensor.detach().resolve_conj().cpu().numpy()


def test_conjugate_and_negative_views(device):
    x = noise((3, 10), "F")
    view = torch.tensor(x, device=device).conj()
    assert view.is_conj() and view.imag.is_neg()
    assert_like_scipy(host(fft.fft(view)), "fft", x.conj())
    assert_like_scipy(host(fft.rfft(view.imag)), "rfft", -x.imag)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    "keywords",
    [
        {"axes": [1]},
        {"s": [5], "axes": [0], "norm": "ortho"},
        {"s": [2, 5], "axes": [1, 0], "norm": "forward"},
        {},
    ],
)
def test_gradients_of_two_orders(family, keywords):
    x = torch.tensor(input_for(family, (3, 4), "d"), requires_grad=True)

    def transform(x):
        return getattr(fft, f"{family}n")(x, **keywords)

    assert torch.autograd.gradcheck(transform, x, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(transform, x)


@pytest.mark.parametrize("family", FAMILIES)
def test_gradients_are_pytorchs_own(device, family):
    gradients = []
    for module in [fft, torch.fft]:
        x = torch.tensor(input_for("rfft", (3, 10)), device=device, requires_grad=True)
        y = getattr(module, family)(x, norm="ortho")
        (y.abs() ** 2 * torch.arange(y.shape[1], device=device)).sum().backward()
        gradients.append(host(x.grad))
    assert_close(*gradients)


def test_a_gradient_of_zeros_that_has_no_memory():
    x = torch.ones(5, requires_grad=True)
    fft.irfft(x).sgn().sum().backward()
    assert not x.grad.any()


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
def test_vmap_and_the_hessian(device):
    x = torch.tensor(noise((3, 2, 10), "d"), device=device)
    mapped = torch.vmap(lambda x: fft.rfft(x, 10, axis=0), 1)(x)
    assert_like_scipy(host(mapped), "rfft", host(x).swapaxes(0, 1), 10, axis=1)
    hessian = torch.func.hessian(lambda x: fft.irfft(fft.rfft(x)).square().sum())(x[0, 0])
    assert_close(host(hessian), 2 * np.eye(10))


def test_a_trace_is_refused():
    from torch.fx.experimental.proxy_tensor import make_fx

    with pytest.raises(TypeError, match="traced"):
        make_fx(lambda x: fft.rfft(x))(torch.ones(8))


def test_without_gradients():
    x = torch.ones(8, requires_grad=True)
    with torch.no_grad():
        assert not fft.rfft(x).requires_grad
    with torch.inference_mode():
        assert fft.fft(torch.ones(8, dtype=torch.bfloat16))[0] == 8
    with pytest.raises(TypeError, match="meta"):
        fft.fft(torch.ones(8, device="meta"))
    with pytest.raises(TypeError, match="sparse"):
        fft.rfft(torch.ones(8).to_sparse())


def test_helpers_keep_the_kind():
    assert fft.fftshift(torch.arange(4)).tolist() == [2, 3, 0, 1]
    assert torch.equal(fft.rfftfreq(4, 0.25, xp=torch), torch.tensor([0.0, 1, 2]))


def test_steps_refuse_gradients(cuda):
    plain, learned = torch.ones(10, device=cuda), torch.ones(10, device=cuda, requires_grad=True)
    for x, window in [(plain, learned), (learned, plain)]:
        with pytest.raises(ValueError, match="gradients"):
            fft.fft(x, load=fft.Step("re *= args.window[index];", window=window))


def test_a_slow_producer_on_the_current_stream(cuda):
    x, stream = noise(20011, "F"), torch.cuda.Stream()
    with torch.cuda.stream(stream):
        source = torch.tensor(x, device=cuda)
        for _ in range(2):  # the first round compiles, and fills the pool
            given = result = None
            given = torch.zeros_like(source)
            torch.cuda._sleep(200_000_000)
            given += source
            result = fft.fft(given)
            busy = not stream.query()
            stream.synchronize()
        assert busy
        assert_like_scipy(host(result), "fft", x)


@pytest.mark.parametrize("warm", [True, False])
def test_a_graph_outlasts_the_cache(cuda, warm):
    given, graph = torch.zeros(20011, dtype=torch.complex64, device=cuda), torch.cuda.CUDAGraph()
    fft.cache_clear()
    if warm:
        fft.fft(given)
    with torch.cuda.graph(graph):
        result = fft.fft(given)
    fft.cache_clear()
    for seed in range(2):
        x = noise(20011, np.complex64, seed)
        given.copy_(torch.from_numpy(x))
        graph.replay()
        assert_like_scipy(host(result), "fft", x)

from pathlib import Path

import pytest
from making import python


@pytest.mark.parametrize("backend", ["jax", pytest.param("torch", marks=pytest.mark.torch)])
@pytest.mark.slow
def test_the_layers_pass_on_other_back_ends(backend):
    tests = Path(__file__).with_name("test_layers.py")
    done = python("-m", "pytest", "-q", tests, env={"KERAS_BACKEND": backend})
    assert " passed" in done.stdout


MIRRORED = """
import sys, numpy as np, tensorflow as tf
(cpu,) = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
import keras_signclf as ksc
files = [(p, p.parent.name) for p in sorted(__import__("pathlib").Path(sys.argv[1]).glob("*/*"))]
with tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]).scope():
    # 65 examples would leave one for the last batch, and none for its second device.
    model = ksc.train(files[:65], model="audio_resnet", validation=0, epochs=25, batch_size=17)
    frozen = ksc.models.audio_pretrained(3, duration=0.5, weights=None)
    ksc.train(files[:65], model=frozen, epochs=2)
    assert [len(y) for _, y in ksc.data.audio_dataset(files[:65])] == [32, 32]
assert all(np.isfinite(w).all() for m in (model, frozen) for w in m.get_weights())
print(ksc.evaluate(model, sys.argv[1]).accuracy)
"""


@pytest.mark.slow
def test_training_on_two_devices(sounds):
    assert float(python("-c", MIRRORED, sounds).stdout) > 0.85


@pytest.mark.parametrize(
    "imports",
    [
        "import keras_signclf, keras",
        "import keras, keras_signclf",
        "import keras_signclf.models, keras",
        "import keras_signclf.layers.lrn, keras",
    ],
)
def test_any_import_order_registers_the_layers(imports):
    python("-c", f"{imports}; assert keras.saving.get_registered_object('keras_signclf>Answer')")

import keras
import numpy as np
from scipy.special import softmax
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression

import keras_signclf as ksc
from keras_signclf.kinds.picture.input import ImageInput
from keras_signclf.models.family import Recipe
from keras_signclf.models.parts import Parts
from keras_signclf.sources.decoding import decode
from keras_signclf.sources.finding import find_examples
from keras_signclf.training.calibration import fit_logit_adjustment
from keras_signclf.training.features import Features
from keras_signclf.training.learner import Learner
from keras_signclf.training.statistics import set_statistics


class Given(Features):
    def __init__(self, rows):
        self.rows, self.origins = rows, np.arange(len(rows))

    def take(self, indices):
        return self.rows[indices]


def test_a_feature_counts_by_the_share_of_its_variance_that_classes_explain(random):
    model = ksc.models.image_pretrained(3, image_size=32, weights=None)
    layer, labels = model.get_layer("standardize"), np.arange(300) % 3
    rows = random.normal(size=(300, 896)) + labels[:, None] * random.uniform(0.3, 3, 896)
    rows = (100 + rows * random.uniform(1, 9, 896)).astype("f")
    set_statistics(layer, Given(rows), np.arange(300), labels)

    ratio = f_classif(rows.astype("d"), labels)[0] * 2 / 297
    importance, scaled = layer.gamma.numpy() ** 2, layer(rows).numpy()
    expected = importance * ratio / (1 + ratio)
    expected *= importance.sum() / expected.sum()
    np.testing.assert_allclose(scaled.var(axis=0), expected, rtol=1e-2)
    np.testing.assert_allclose(scaled.mean(axis=0), 0, atol=1e-4)


def test_a_rare_class_counts_as_much_as_a_common_one(random):
    labels = np.repeat([0, 1], [1500, 100])
    grey = np.rint(random.normal(120 + 16 * labels, 12)).astype("uint8")
    pixels = np.broadcast_to(grey[:, None, None, None], (1600, 8, 8, 3))
    scale = keras.layers.Rescaling(1 / 12, -128 / 12)
    pool = keras.layers.GlobalAveragePooling2D()
    network = keras.Sequential([keras.Input((8, 8, 3)), scale, pool])
    model = ksc.models.classifier(network, 2, learning_rate=0.02)
    data = decode(find_examples((pixels, labels)), ImageInput(8, 8))
    features = Features(Parts(model), data)
    features.compute(everything := np.arange(1600))
    learner = Learner(Parts(model), Recipe(label_smoothing=0.0), features, 0)
    learner.fit(everything, epochs=10)

    truth = LogisticRegression(class_weight="balanced").fit(grey[:, None] - 128.0, labels)
    expected = truth.predict_proba(grey[:, None] - 128.0)
    np.testing.assert_allclose(softmax(learner.logits(everything), axis=1), expected, atol=0.05)


def test_logit_adjustment_undoes_what_class_sizes_add_to_the_odds(random):
    counts = np.array([20_000, 2000])
    labels = np.repeat([0, 1], counts)
    # Bayes's log odds for two bells of these sizes. The head is half as sure.
    odds = 2 * random.normal(2 * labels - 1) - np.log(10)
    logits = np.column_stack([0 * odds, odds / 2])
    np.testing.assert_allclose(
        fit_logit_adjustment(logits, labels, counts), [0, np.log(10) / 2], atol=0.05
    )

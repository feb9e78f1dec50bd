import numpy as np
from sklearn.feature_selection import f_classif

import keras_signclf as ksc
from keras_signclf.training.features import Features
from keras_signclf.training.statistics import set_statistics


class Given(Features):
    def __init__(self, rows):
        self.rows = rows

    def take(self, indices):
        return self.rows[indices]


def test_a_feature_counts_by_the_share_of_its_variance_that_classes_explain(random):
    model = ksc.models.image_pretrained(3, image_size=32, weights=None)
    layer, labels = model.get_layer("standardize"), np.arange(300) % 3
    rows = random.normal(size=(300, 896)) + labels[:, None] * random.uniform(0.3, 3, 896)
    rows = (100 + rows * random.uniform(1, 9, 896)).astype("f")
    set_statistics(model, Given(rows), np.arange(300), labels)

    ratio = f_classif(rows.astype("d"), labels)[0] * 2 / 297
    importance, scaled = layer.gamma.numpy() ** 2, layer(rows).numpy()
    expected = importance * ratio / (1 + ratio)
    expected *= importance.sum() / expected.sum()
    np.testing.assert_allclose(scaled.var(axis=0), expected, rtol=1e-2)
    np.testing.assert_allclose(scaled.mean(axis=0), 0, atol=1e-4)

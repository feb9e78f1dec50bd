"""Opening, saving and running a Keras model or an exported file."""

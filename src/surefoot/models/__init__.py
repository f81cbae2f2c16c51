"""Language-model clients, prices and the sentence embedder. All are slow to import, so they load late."""

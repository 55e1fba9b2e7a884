"""From linked articles to a published corpus, whatever their source."""

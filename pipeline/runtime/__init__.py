"""What any long job needs: progress, cores, the cache, downloads and atomic files."""

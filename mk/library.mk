# libcltap.so.

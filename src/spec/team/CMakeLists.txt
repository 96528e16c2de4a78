target_sources(spec_objects PRIVATE parts.c retile.c split.c)

target_sources(spec_objects PRIVATE driver.c)

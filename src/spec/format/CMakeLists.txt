target_sources(spec_objects PRIVATE files.c filterbank.c)

target_sources(spec_objects PRIVATE udp.c)

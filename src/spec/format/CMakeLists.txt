target_sources(spec_objects PRIVATE files.c filterbank.c fil_writer.c)

target_sources(spec_objects PRIVATE udp.c)

target_sources(spec_objects PRIVATE files.c filterbank.c fil_writer.c h5_writer.c raw_writer.c voltage_header.c
               voltages.c)

target_sources(spec_objects PRIVATE udp.c udp_link.c)

target_sources(spec_objects PRIVATE cards.c files.c filterbank.c index.c raw_file.c raw_header.c reader.c
                                    recording.c reduce.c scan.c sequence.c simulate.c synthesis.c)

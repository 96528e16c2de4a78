target_sources(synthesis_objects PRIVATE batch.c feeds.c files.c mapper.c optics.c parts.c prediction.c slots.c
                                         traffic.c)
add_subdirectory(aterms)

target_sources(synthesis_objects PRIVATE bands.c cells.c dealing.c describe.c forming.c layout.c observation.c
                                         pile.c reading.c scan.c shared_cells.c store.c weighting.c)

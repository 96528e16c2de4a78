target_sources(maxwell_objects PRIVATE calls.c collect.c fields.c fingerprint.c growth.c loop.c restart.c run.c setup.c
               solver.c stored.c watch.c)

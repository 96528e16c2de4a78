target_sources(soup_objects PRIVATE calls.c cpu_driver.c crew.c finds.c net.c patterns.c relay.c rig.c run.c search.c
               shelf.c)

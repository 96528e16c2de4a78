target_sources(image_objects PRIVATE cut.c fill.c lists.c order.c arena.c radix.c tally.c tiling.c)

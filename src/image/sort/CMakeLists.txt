target_sources(image_objects PRIVATE arena.c cut.c fill.c lists.c order.c radix.c tally.c tiling.c)

target_sources(soup_objects PRIVATE dealer.c hand.c harvest.c)

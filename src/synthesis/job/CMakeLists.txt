target_sources(synthesis_objects PRIVATE beam.c cycles.c delivery.c device.c given_images.c loan.c model_column.c
                                         options.c predict.c products.c restore.c scribes.c model_copies.c source_list.c
                                         synthesise.c teams.c)

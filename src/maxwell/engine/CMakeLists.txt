target_sources(maxwell_objects PRIVATE adjoining.c advance.c archive.c cpml.c cpml_loss.c engine.c halos.c margins.c mask.c measures.c
               placing.c plan.c share.c sheets.c slabs.c stepping.c taylor.c transfer.c window.c)

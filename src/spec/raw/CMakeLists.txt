target_sources(spec_objects PRIVATE cards.c file.c header.c index.c reader.c recording.c reduce.c scan.c sequence.c
               simulate.c waveform.c)

target_sources(spec_objects PRIVATE card_writer.c)
target_sources(spec_objects PRIVATE ahead.c disk.c echo.c feed.c fetcher.c pipe.c ring.c supply.c watch.c)

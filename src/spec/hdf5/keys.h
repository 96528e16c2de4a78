/* A filterbank's header as the attributes of an FBH5 file and of its dataset. All under HDF5's lock. */
#ifndef ASZ_SPEC_HDF5_KEYS_H
#define ASZ_SPEC_HDF5_KEYS_H

#include "anysize/filterbank.h"
#include "spec/hdf5/library.h"

asz_status asz_fbh5_put_keys(hid_t file, hid_t dataset, const asz_filterbank_header *header);

/* Refuses an HDF5 file that does not call itself a filterbank. */
asz_status asz_fbh5_check_class(hid_t file);

/* Keys that are absent leave their fields as they are, but those of the axes must be there. */
asz_status asz_fbh5_get_keys(hid_t dataset, asz_filterbank_header *header);

#endif

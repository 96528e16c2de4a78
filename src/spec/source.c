#include "spec/source.h"

#include "base/sizes.h"

asz_spec_pieces asz_spec_cut_pieces(const asz_spec_input *input, asz_spec_group group, asz_range samples,
                                    int64_t piece_bytes) {
    asz_spec_pieces pieces = {.group = group,
                              .samples = samples,
                              .channels_per_antenna = input->channels,
                              .block_samples = input->block_samples - input->overlap};
    pieces.runs = group.channels.count == input->channels ? 1 : group.antennas.count;
    pieces.run_channels = asz_spec_lines(group) / pieces.runs;

    const int64_t longest = asz_min(samples.count, pieces.block_samples);
    const int64_t room = 2 * (piece_bytes / asz_spec_bytes(input, 2));
    pieces.piece_samples = asz_min(longest, room);
    pieces.piece_channels = room / pieces.piece_samples;
    pieces.pieces_along = asz_ceil_div(longest, pieces.piece_samples);
    pieces.pieces_across = asz_ceil_div(pieces.run_channels, pieces.piece_channels);

    const int64_t blocks = asz_ceil_div(samples.first + samples.count, pieces.block_samples) -
                           samples.first / pieces.block_samples;
    pieces.count = blocks * pieces.runs * pieces.pieces_across * pieces.pieces_along;
    return pieces;
}

static int64_t take_digit(int64_t *number, int64_t base) {
    const int64_t digit = *number % base;
    *number /= base;
    return digit;
}

asz_spec_piece asz_spec_piece_at(const asz_spec_pieces *pieces, int64_t index) {
    const int64_t along = take_digit(&index, pieces->pieces_along);
    const int64_t channel = take_digit(&index, pieces->pieces_across) * pieces->piece_channels;
    const int64_t run = take_digit(&index, pieces->runs);
    const int64_t block_start =
        (pieces->samples.first / pieces->block_samples + index) * pieces->block_samples;

    const int64_t first = asz_max(block_start, pieces->samples.first) + along * pieces->piece_samples;
    const int64_t end =
        asz_min(block_start + pieces->block_samples, pieces->samples.first + pieces->samples.count);
    const int64_t run_start =
        (pieces->group.antennas.first + run) * pieces->channels_per_antenna + pieces->group.channels.first;
    return (asz_spec_piece){
        .channels = {run_start + channel, asz_min(pieces->piece_channels, pieces->run_channels - channel)},
        .samples = {first, asz_clamp(end - first, 0, pieces->piece_samples)},
        .line = run * pieces->run_channels + channel};
}

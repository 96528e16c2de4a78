#include "spec/source.h"

#include "base/sizes.h"

/* Of a time-major piece; shorter lines would waste most of each cache line that is written. */
enum { FEWEST_SAMPLES = 64 };

asz_spec_pieces asz_spec_cut_pieces(const asz_spec_source *source, const asz_spec_input *input,
                                    asz_spec_group group, asz_range samples, int64_t piece_bytes) {
    asz_spec_pieces pieces = {.group = group,
                              .samples = {samples.first + source->skipped, samples.count},
                              .channels_per_antenna = input->channels,
                              .block_samples = input->block_samples - input->overlap,
                              .skipped = source->skipped};
    pieces.runs = group.channels.count == input->channels || input->time_major ? 1 : group.antennas.count;
    pieces.run_channels = asz_spec_lines(group) / pieces.runs;

    const int64_t longest = asz_min(samples.count, pieces.block_samples);
    const int64_t room = 2 * (piece_bytes / asz_spec_bytes(input, 2));
    pieces.piece_samples = asz_min(longest, room);
    if (input->time_major)
        pieces.piece_samples = asz_min(
            pieces.piece_samples, FEWEST_SAMPLES * asz_max(1, room / pieces.run_channels / FEWEST_SAMPLES));
    pieces.piece_channels = room / pieces.piece_samples;
    pieces.pieces_along = asz_ceil_div(longest, pieces.piece_samples);
    pieces.pieces_across = asz_ceil_div(pieces.run_channels, pieces.piece_channels);

    const int64_t blocks = asz_ceil_div(pieces.samples.first + samples.count, pieces.block_samples) -
                           pieces.samples.first / pieces.block_samples;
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
    const asz_range selected = pieces->group.channels;
    const int64_t line = run * pieces->run_channels + channel;
    const int64_t antenna = pieces->group.antennas.first + line / selected.count;
    return (asz_spec_piece){
        .channels = {antenna * pieces->channels_per_antenna + selected.first + line % selected.count,
                     asz_min(pieces->piece_channels, pieces->run_channels - channel)},
        .samples = {first - pieces->skipped, asz_clamp(end - first, 0, pieces->piece_samples)},
        .line = line,
        .selected = selected};
}

asz_range asz_spec_neighbours(const asz_spec_input *input, const asz_spec_piece *piece, int64_t line) {
    const asz_range selected = piece->selected;
    const int64_t left = piece->channels.count - line;
    if (selected.count == input->channels)
        return (asz_range){piece->channels.first + line, left};
    const int64_t place = piece->channels.first % input->channels - selected.first + line;
    const int64_t antenna = piece->channels.first / input->channels + place / selected.count;
    return (asz_range){antenna * input->channels + selected.first + place % selected.count,
                       asz_min(left, selected.count - place % selected.count)};
}

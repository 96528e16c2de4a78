/* The slope of the shares points across a surface, but vanishes in the middle of a thin film. Their curvature
 * points across it there. */
#include <string.h>

#include "maxwell/matter/window.h"

enum { SQUARINGS = 3 };

static const int places[3][3] = {{0, 5, 4}, {5, 1, 3}, {4, 3, 2}};

/* Small, since the slope is the more exact of the two. */
static const double weight_of_curvature = 0.25;

/* The matrix is symmetric. */
static void square(double matrix[3][3], double scale) {
    double product[3][3];
    for (int i = 0; i < 3; i++)
        for (int j = i; j < 3; j++) {
            const double *a = matrix[i], *b = matrix[j];
            product[i][j] = product[j][i] = scale * scale * (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]);
        }
    memcpy(matrix, product, sizeof product);
}

static double trace(double matrix[3][3]) {
    return matrix[0][0] + matrix[1][1] + matrix[2][2];
}

static void main_direction(double matrix[3][3], double direction[3]) {
    for (int i = 0; i < SQUARINGS; i++)
        square(matrix, i == 0 ? 1 / trace(matrix) : 1);
    int longest = 0;
    for (int i = 1; i < 3; i++)
        longest = matrix[i][i] > matrix[longest][longest] ? i : longest;
    const double *row = matrix[longest],
                 scale = 1 / sqrt(row[0] * row[0] + row[1] * row[1] + row[2] * row[2]);
    for (int i = 0; i < 3; i++)
        direction[i] = fabs(row[i] * scale) > 1e-9 ? row[i] * scale : 0;
}

void asz_mx_normal(const asz_mx_scene *scene, const asz_mx_nearby *nearby, const double *contrasts,
                   double normal[3]) {
    double finest = INFINITY, greatest = 0, scales[3];
    for (int d = 0; d < 3; d++)
        finest = fmin(finest, scene->axes[d].spacing);
    for (int d = 0; d < 3; d++)
        scales[d] = scene->axes[d].points > 1 ? finest / scene->axes[d].spacing : 0;
    for (int m = 0; m < nearby->count; m++)
        greatest = fmax(greatest, fabs(contrasts[m]) * nearby->media[m].peak);
    double slope[3] = {0}, matrix[3][3] = {{0}};
    for (int m = 0; m < nearby->count && greatest > 0; m++)
        for (int i = 0; i < 3; i++) {
            const double factor = contrasts[m] / greatest * scales[i];
            slope[i] += factor * nearby->media[m].slope[i];
            for (int j = 0; j < 3; j++)
                matrix[i][j] += factor * scales[j] * nearby->media[m].curvature[places[i][j]];
        }
    square(matrix, weight_of_curvature);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            matrix[i][j] += slope[i] * slope[j];
    normal[0] = normal[1] = normal[2] = 0;
    if (trace(matrix) > 1e-26)
        main_direction(matrix, normal);
}

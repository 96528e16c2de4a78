/* What an input asks for, validated, in atomic units. It never changes once it is read.
 * Restart files digest the kinds that are numbered here, so those keep their numbers. */
#ifndef ASZ_MAXWELL_SCENE_SCENE_H
#define ASZ_MAXWELL_SCENE_SCENE_H

#include "maxwell/inp/inp.h"
#include "maxwell/math/box.h"
#include "maxwell/math/pulse.h"
#include "maxwell/scene/swap.h"

/* The input's symbol `c` differs from this in the ninth digit, as in Octopus. */
#define ASZ_MX_LIGHT 137.035999679
#define ASZ_MX_EPSILON_0 (1 / (4 * M_PI))
#define ASZ_MX_MU_0 (4 * M_PI / (ASZ_MX_LIGHT * ASZ_MX_LIGHT))

enum { ASZ_MX_MOST_POINTS_ON_AXIS = 1 << 24, ASZ_MX_MOST_EXPONENTIAL_ORDER = 16, ASZ_MX_MOST_POLES = 16 };

/* The grid */

typedef enum {
    ASZ_MX_ZERO = 0,
    ASZ_MX_PLANE_WAVES = 1,
    ASZ_MX_CONSTANT = 2,
    ASZ_MX_PERIODIC = 3,
    ASZ_MX_PEC = 4,
    ASZ_MX_PMC = 5
} asz_mx_boundary;
typedef enum { ASZ_MX_NO_ABSORBER = 0, ASZ_MX_MASK = 1, ASZ_MX_CPML = 2 } asz_mx_absorber;

/* A mirror lies on the outermost points. A period is `points` spacings. */
typedef struct {
    int points, first; /* point i lies at (first + i) * spacing */
    double spacing;
    asz_mx_boundary boundary;
    asz_mx_absorber absorber;
    double inner_bound, outer_bound; /* an absorber lies between these distances from the origin */
} asz_mx_axis;

static inline double asz_mx_position(const asz_mx_axis *axis, double index) {
    return (axis->first + index) * axis->spacing;
}

typedef struct {
    const int (*points)[3]; /* indices in the grid */
    int64_t count;
} asz_mx_points;

/* Sources */

typedef struct {
    asz_mx_envelope envelope;
    double amplitude, width, centre, ramp;
    const asz_formula *formula;
    const double *times, *values; /* the times rise */
    int64_t count;
} asz_mx_time_function;

typedef struct {
    double amplitude[3][2]; /* of E: real and imaginary */
    double wave_vector[3], origin[3];
    asz_mx_envelope envelope;
    double width, steepness;
    const asz_formula
        *formula;     /* the envelope at t = 0, which is read along the wave's line through `origin` */
    asz_mx_swap swap; /* the scene's */
} asz_mx_wave;

/* Its formulas times envelope(t) cos(frequency t + phase(t)), where either function may be null. */
typedef struct {
    const asz_formula *density[3];
    double frequency;
    const asz_mx_time_function *envelope, *phase;
} asz_mx_current;

typedef struct {
    double electric[3], magnetic[3];
    const asz_mx_time_function *function;
} asz_mx_uniform_field;

/* They add up. */
typedef struct {
    enum {
        ASZ_MX_FROM_FORMULA = 0,
        ASZ_MX_FROM_FILE = 1,
        ASZ_MX_FROM_WAVES = 2,
        ASZ_MX_FROM_PLANE_WAVE = 3
    } kind;
    int component; /* Ex, Ey, Ez, Bx, By, Bz */
    const asz_formula *formula;
    const char *path;
    const asz_formula *wave_vector[3], *electric[3]; /* of a plane wave that is given by formulas */
} asz_mx_initial_field;

/* Outputs */

typedef enum {
    ASZ_MX_ELECTRIC_FIELD,
    ASZ_MX_MAGNETIC_FIELD,
    ASZ_MX_TRANSVERSE_ELECTRIC,
    ASZ_MX_TRANSVERSE_MAGNETIC,
    ASZ_MX_LONGITUDINAL_ELECTRIC,
    ASZ_MX_LONGITUDINAL_MAGNETIC,
    ASZ_MX_SCATTERED_ELECTRIC, /* less the incident waves */
    ASZ_MX_SCATTERED_MAGNETIC,
    ASZ_MX_ELECTRIC_DIVERGENCE,
    ASZ_MX_MAGNETIC_DIVERGENCE,
    ASZ_MX_ENERGY_DENSITY,
    ASZ_MX_POYNTING_VECTOR,
    ASZ_MX_ANGULAR_MOMENTUM,
    ASZ_MX_EXTERNAL_CURRENT,
    ASZ_MX_TOTAL_CURRENT,
    ASZ_MX_CHARGE_DENSITY,
    ASZ_MX_VECTOR_POTENTIAL,
    ASZ_MX_MAGNETIC_DIFFERENCE,
    ASZ_MX_MEDIUM_POINTS, /* these four are a medium's */
    ASZ_MX_PERMITTIVITY,
    ASZ_MX_PERMEABILITY,
    ASZ_MX_SPEED_OF_LIGHT,
    ASZ_MX_QUANTITIES
} asz_mx_quantity;

/* Each of the first two is followed by the bits of y and z. */
enum { ASZ_MX_AXIS_X = 1, ASZ_MX_PLANE_X = 8, ASZ_MX_VTK = 1 << 20 };

typedef struct {
    asz_mx_quantity quantity;
    unsigned formats;
    int64_t interval; /* in steps */
} asz_mx_dump;

/* A running Fourier transform, over a box that may be one point thick. */
typedef struct {
    const char *name; /* safe as a file's name */
    enum { ASZ_MX_FIELDS_ON_PLANE = 0, ASZ_MX_FLUX_THROUGH_PLANE = 1, ASZ_MX_FLUX_OUT_OF_BOX = 2 } kind;
    asz_mx_box box;
    int normal;                             /* a plane's axis */
    bool scattered;                         /* the incident waves are left out */
    double first_frequency, last_frequency; /* angular */
    int frequencies;
} asz_mx_monitor;

/* Media. Where they overlap, the later one holds. */

typedef struct {
    enum { ASZ_MX_BOX = 0, ASZ_MX_SPHERE = 1, ASZ_MX_CYLINDER = 2, ASZ_MX_POLYHEDRON = 3 } kind;
    double centre[3];
    double half_sizes[3]; /* of the box around it; a polyhedron has neither, but a file in the OFF format */
    int axis;             /* of a cylinder */
    const char *path;
    asz_mx_swap swap; /* the scene's, which the file's vertices are yet to get */
} asz_mx_shape;

/* It adds strength * plasma^2 / (resonance^2 - w^2 - i w damping) to the permittivity. */
typedef struct {
    double plasma, strength, damping, resonance;
} asz_mx_pole;

typedef struct {
    const char *name; /* its system's, which is safe as a folder's name */
    asz_mx_shape shape;
    double permittivity, permeability; /* relative */
    double electric_conductivity, magnetic_conductivity;
    bool smooth_edge, counts_points;
    asz_mx_pole poles[ASZ_MX_MOST_POLES];
    int pole_count;
    asz_mx_points current_points;
    const asz_mx_dump *dumps;
    int dump_count;
} asz_mx_medium;

typedef struct {
    asz_inp *inp;     /* owns all that this points to */
    const char *name; /* the Maxwell system's, which is safe as a folder's name */

    asz_mx_swap swap; /* between these axes and the input's, which messages must name */
    asz_mx_axis axes[3];
    asz_mx_box whole, inner;
    int half_width; /* of the stencil */
    double absorber_width, pml_power, pml_reflection, pml_loss;

    bool leapfrog, single, constant_current_steps;
    int exponential_order;
    double time_step; /* 0 if the input leaves it open */
    asz_inp_place time_step_place;
    double duration;

    const asz_mx_wave *waves;
    int wave_count;
    bool enters[3][2];      /* by the low and the high side of each axis */
    bool waves_drive_poles; /* and are no part of the field, as AnalyticalExternalSource asks */
    const asz_mx_current *currents;
    const asz_mx_uniform_field *uniform_fields;
    const asz_mx_initial_field *initial_fields;
    int current_count, uniform_field_count, initial_field_count;

    const asz_mx_medium *media;
    int medium_count;

    bool energy_series;
    unsigned series;   /* a bit for each of the first six quantities */
    bool probes_given; /* or else there is one, at the origin */
    asz_mx_points probes;
    const asz_mx_dump *dumps;
    const asz_mx_monitor *monitors;
    int dump_count, monitor_count;

    bool from_scratch, writes_restart;
    int64_t restart_steps;  /* between two; 0 for no such limit */
    double restart_seconds; /* likewise */
    double wall_seconds;    /* after which the run saves its state and ends; likewise */
} asz_mx_scene;

bool asz_mx_has_boundary(const asz_mx_scene *scene, asz_mx_boundary boundary);

/* The scene's own keywords replace those of `source`. A scene that did not open is zero, and may be closed.
 */
asz_status asz_mx_scene_open(const asz_inp_source *source, asz_mx_scene *scene);
void asz_mx_scene_close(asz_mx_scene *scene);

/* It depends on the grid alone, and so a restart file fits any device and budget. */
asz_mx_swap asz_mx_best_swap(const asz_mx_scene *scene);

/* The same physics for the engine, without the initial fields. It lasts as long as `scene`, and is not
 * closed.
 */
asz_status asz_mx_scene_swap(const asz_mx_scene *scene, asz_mx_swap swap, asz_mx_scene *swapped);

#endif

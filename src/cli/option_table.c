#include "cli/option_table.h"

#include "cli/common_options.h"
#include "cli/compare_options.h"
#include "cli/figure_options.h"
#include "cli/import_options.h"
#include "cli/overlay_options.h"

#define SETS(flag) .member = offsetof(Options, flag)

const Option OPTIONS[] = {
    {"--output", "-o", "PATH", TAKES_OUTPUT, common_parse_output, "where to write"},
    {"--set", NULL, "PATH=VALUE", TAKES_SET, common_parse_set,
     "change a scene key, such as bodies.ball.mass=20; may be repeated"},
    {"--size", NULL, "WxH", TAKES_LOOK, common_parse_size, "the picture's size in pixels"},
    {"--samples", NULL, "N", TAKES_LOOK, common_parse_samples,
     "rays for each pixel; phong rounds up to 1, 4, 9, 16..."},
    {"--mode", NULL, "MODE", TAKES_LOOK, common_parse_mode, "the lighting model: phong or path"},
    {"--quality", NULL, "NAME", TAKES_LOOK, common_parse_quality,
     "draft, good or final: picks the samples, bounces and denoising"},
    {"--background", NULL, "NAME", TAKES_LOOK, overlay_parse_background,
     "white or transparent, with only the shadows on the ground; or sky"},
    {"--outlines", NULL, NULL, TAKES_LOOK, NULL, "ink the bodies' edges", SETS(outlines)},
    {"--color-by", NULL, "NAME", TAKES_LOOK, overlay_parse_color_by,
     "speed, spin, energy, type, an imported column..., with a colour bar"},
    {"--color-range", NULL, "A:B", TAKES_LOOK, overlay_parse_color_range,
     "the colour bar's ends (the whole run's least and greatest)"},
    {"--color-map", NULL, "NAME", TAKES_LOOK, overlay_parse_color_map,
     "viridis, plasma, cividis or coolwarm (viridis)"},
    {"--cut", NULL, "PLANE", TAKES_LOOK, overlay_parse_cut,
     "take away what is before a plane: auto, x, y, z, or such as y=0.5"},
    {"--show", NULL, "LIST", TAKES_LOOK, overlay_parse_show,
     "any of time,scale,axes,bounds,arrows,contacts,trails"},
    {"--title", NULL, "TEXT", TAKES_LOOK, figure_parse_title, "a heading"},
    {"--inset", NULL, "NAME[:BODY]", TAKES_LOOK, overlay_parse_inset,
     "a small plot that advances with the film, such as energy or speed:ball"},
    {"--pass", NULL, "NAME", TAKES_LOOK, overlay_parse_pass,
     "depth, normal or id: data in place of color"},
    {"--fps", NULL, "RATE", TAKES_FPS, common_parse_fps,
     "the film's frame rate, such as 30 or 30000/1001"},
    {"--frame", NULL, "K", TAKES_RANGE | TAKES_FRAME | TAKES_FIGURE, common_parse_frame,
     "only frame K"},
    {"--frames", NULL, "A:B[:STEP]", TAKES_RANGE | TAKES_SERIES | TAKES_FIGURE, common_parse_frames,
     "only frames A to B, both included"},
    {"--shard", NULL, "I/N", TAKES_RANGE, common_parse_shard,
     "only block I, from 0, of N equal blocks"},
    {"--allow-mixed", NULL, NULL, TAKES_SERIES, NULL, "join frames of different runs",
     SETS(allow_mixed)},
    {"--runs", NULL, "DIR", TAKES_RUNS, common_parse_runs,
     "keep simulations in this folder, and reuse them"},
    {"--dry-run", NULL, NULL, TAKES_BATCH, NULL,
     "check the jobs and estimate time and disk; write nothing", SETS(batch.dry_run)},
    {"--budget", NULL, "TIME", TAKES_BATCH, common_parse_budget,
     "choose the samples that fill this time, such as 8h"},
    {"--tasks", NULL, NULL, TAKES_BATCH, NULL, "print the work as shell commands, for GNU parallel",
     SETS(batch.tasks)},
    {"--slurm", NULL, NULL, TAKES_BATCH, NULL, "write scripts for a Slurm job array",
     SETS(batch.slurm)},
    {"--submit", NULL, NULL, TAKES_BATCH, NULL, "write those scripts, and submit them with sbatch",
     SETS(batch.submit)},
    {"--shards", NULL, "N", TAKES_BATCH, common_parse_shards,
     "tasks for each movie (one for every 100 frames)"},
    {"--codec", NULL, "NAME", TAKES_VIDEO, common_parse_codec,
     "h264 or h265 for .mp4 (h264); vp9 for .webm"},
    {"--preset", NULL, "NAME", TAKES_VIDEO, common_parse_preset,
     "the encoder's effort, ultrafast to veryslow (veryfast)"},
    {"--crf", NULL, "N", TAKES_VIDEO, common_parse_crf,
     "the encoder's quality; 1 is the best (h264 18, h265 20, vp9 24)"},
    {"--tolerance", NULL, "NAME", TAKES_COMPARE, common_parse_tolerance,
     "noise: path-traced noise passes, but one wrong body fails"},
    {"--max-region", NULL, "SCORE", TAKES_COMPARE, compare_parse_region,
     "the worst small region's score"},
    {"--max-pixels", NULL, "N", TAKES_COMPARE, compare_parse_pixels,
     "how many pixels may differ; or a share, such as 0.1%"},
    {"--max-error", NULL, "N", TAKES_COMPARE, compare_parse_error,
     "the largest error in any channel, 0 to 255"},
    {"--min-psnr", NULL, "DB", TAKES_COMPARE, compare_parse_psnr,
     "the least peak signal-to-noise ratio"},
    {"--min-ssim", NULL, "X", TAKES_COMPARE, compare_parse_ssim,
     "the least structural similarity, up to 1"},
    {"--max-flip", NULL, "X", TAKES_COMPARE, compare_parse_flip,
     "the most mean FLIP error, 0 to 1"},
    {"--ignore", NULL, "X,Y,W,H", TAKES_COMPARE, compare_parse_area,
     "leave out this rectangle; may be repeated"},
    {"--run", NULL, "INPUT", TAKES_COMPARE, compare_parse_run,
     "the pictures' run, to name bodies; or the reference's, then the new one"},
    {"--set-new", NULL, "PATH=VALUE", TAKES_COMPARE, compare_parse_new_set,
     "like --set, but only for the second of two runs"},
    {"--max-distance", NULL, "M", TAKES_COMPARE, compare_parse_slack,
     "how far apart two runs' bodies may be, in metres (0)"},
    {"--heatmap", NULL, "PATH", TAKES_COMPARE, compare_parse_heat_map,
     "write the worst frame's errors to a .png, or each failure's to a folder"},
    {"--html", NULL, "FILE.html", TAKES_COMPARE, compare_parse_html,
     "write a report that needs no other file"},
    {"--junit", NULL, "FILE.xml", TAKES_COMPARE, compare_parse_junit, "write JUnit XML"},
    {"--update", NULL, NULL, TAKES_COMPARE, NULL,
     "accept the new pictures that fail as the references", SETS(compare.update)},
    {"--prune", NULL, NULL, TAKES_COMPARE, NULL,
     "with --update, remove every reference that has no new picture", SETS(compare.prune)},
    {"--width", NULL, "LENGTH", TAKES_FIGURE, figure_parse_width,
     "the figure's width, such as 85mm, 6in or 1200px"},
    {"--height", NULL, "LENGTH", TAKES_FIGURE, figure_parse_height,
     "its height (what suits the content)"},
    {"--dpi", NULL, "N", TAKES_FIGURE, figure_parse_dpi, "pixels to a printed inch (300)"},
    {"--font-size", NULL, "POINTS", TAKES_FIGURE, figure_parse_font_size,
     "the printed size of the lettering (8 or 9)"},
    {"--vary", NULL, "PATH=A,B,...", TAKES_FIGURE, figure_parse_variation,
     "compare runs with these values of a scene key; may be repeated"},
    {"--label", NULL, "TEXT", TAKES_FIGURE, figure_parse_label,
     "a run's name in the figure; give one for each"},
    {"--at", NULL, "MOMENTS", TAKES_FIGURE | TAKES_RANGE, figure_parse_moments,
     "such as 0.5,frame:30,75%,before,first-impact+0.1,peak,rest"},
    {"--count", NULL, "N", TAKES_FIGURE, figure_parse_count, "how many moments to choose"},
    {"--per-row", NULL, "N", TAKES_FIGURE, figure_parse_per_row, "panels in a row"},
    {"--time", NULL, "A:B", TAKES_FIGURE, figure_parse_time,
     "the part of the run to show, in seconds"},
    {"--quantity", NULL, "NAMES", TAKES_FIGURE, figure_parse_quantity,
     "plot: energy, momentum, penetration, position, speed, radius..."},
    {"--body", NULL, "NAME", TAKES_FIGURE, figure_parse_body,
     "the body or group to plot, slice, follow or frame; may be repeated"},
    {"--range", NULL, "A:B", TAKES_FIGURE, figure_parse_range,
     "plot: the vertical axis; sdf: the colour scale"},
    {"--slice", NULL, "AXIS[=M]", TAKES_FIGURE, figure_parse_slice,
     "sdf: the plane, such as z=0.5"},
    {"--no-points", NULL, NULL, TAKES_FIGURE, NULL, "sdf: leave out the point samples",
     SETS(figure.no_samples)},
    {"--trajectories", NULL, NULL, TAKES_FIGURE, NULL, "strobe: draw the bodies' paths",
     SETS(figure.trajectories)},
    {"--json", NULL, NULL, TAKES_JSON, NULL, "print one JSON object", SETS(json)},
    {"--no-audit", NULL, NULL, TAKES_NO_AUDIT, NULL, "only describe; a scene is not simulated",
     SETS(no_audit)},
    {"--table", NULL, "NAME", TAKES_TABLE, common_parse_table,
     "bodies, audit, impacts, joints or soft (bodies)"},
    {"--columns", NULL, "LIST", TRAJECTORY_FLAG, import_parse_columns,
     "a trajectory's columns, such as x=px,y=py; or all of their names"},
    {"--radius", NULL, "R", TRAJECTORY_FLAG, import_parse_radius,
     "its spheres' radius; or each type's, such as 1=0.5,2=0.8"},
    {"--timestep", NULL, "SECONDS", TRAJECTORY_FLAG, import_parse_timestep,
     "the length of its steps, or else of its snapshots"},
    {"--up", NULL, "AXIS", TRAJECTORY_FLAG, import_parse_up, "its axis that is up: x, y or z"},
    {"--quaternion", NULL, "ORDER", TRAJECTORY_FLAG, import_parse_quaternion,
     "the order of its numbered columns: wxyz or xyzw"},
    {"--scale", NULL, "FACTOR", TRAJECTORY_FLAG, import_parse_scale, "multiplies its lengths"},
    {"--format", NULL, "NAME", TRAJECTORY_FLAG, import_parse_format,
     "its format, if that is not clear: lammps, xyz or csv"},
    {"--threads", NULL, "N", TAKES_ALWAYS, common_parse_threads, "threads to use (every core)"},
    {"--timings", NULL, NULL, TAKES_TIMINGS, NULL, "print the CPU seconds of each stage",
     SETS(timings)},
    {"--force", NULL, NULL, TAKES_OUTPUT | TAKES_COMPARE, NULL,
     "redo work that is up to date, and replace any file but an input", SETS(force)},
    {"--quiet", "-q", NULL, TAKES_ALWAYS, NULL, "print no progress, notes or ordinary warnings",
     SETS(quiet)},
    {"--help", "-h", NULL, TAKES_ALWAYS, NULL, "print this help", SETS(help)},
};

const size_t OPTION_COUNT = COUNT_OF(OPTIONS);

static bool is_listed_under(const Option *option, unsigned section) {
    bool has_own_section = option->group == TAKES_LOOK || option->group == TRAJECTORY_FLAG;
    return section == (has_own_section ? option->group : 0);
}

static void print_section(const char *heading, unsigned section, unsigned takes, FILE *stream) {
    fputs(heading, stream);
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        if (!(option->group & (takes | TAKES_ALWAYS)) || !is_listed_under(option, section))
            continue;
        char usage[40];
        snprintf(usage, sizeof usage, "%s%s%s %s", option->short_name ? option->short_name : "",
                 option->short_name ? ", " : "", option->name, option->value ? option->value : "");
        fprintf(stream, "  %-22s%s\n", usage, option->help);
    }
}

void options_print_help(unsigned takes, FILE *stream) {
    print_section("Options:\n", 0, takes, stream);
    if (takes & TAKES_LOOK)
        print_section("\nOptions for the picture:\n", TAKES_LOOK, takes, stream);
    if (takes & TAKES_SET)
        print_section("\nOptions for an imported trajectory:\n", TRAJECTORY_FLAG, takes, stream);
}

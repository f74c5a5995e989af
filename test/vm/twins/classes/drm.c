// SPDX-License-Identifier: MIT OR GPL-2.0
/* A DRM state passes from its check to its commit, and commits take turns outside the locks. */
#include <drm/drm_atomic.h>
#include <drm/drm_atomic_helper.h>
#include <drm/drm_drv.h>
#include <drm/drm_fourcc.h>
#include <drm/drm_modeset_helper_vtables.h>

#include "../harness.h"
#include "parent.h"

struct display {
	spinlock_t lock;
	struct parent parent;
	struct drm_device *drm;
	struct drm_plane plane;
	struct drm_crtc crtc;
	int racy_check_and_commit, safe_between_checks, safe_between_commits;
};

struct display_state {
	struct drm_crtc_state base;
	int racy_written_in_commit, safe_written_in_check;
};

#define display_of(pointer) container_of(pointer, struct display, crtc)
#define state_of(pointer) container_of(pointer, struct display_state, base)

static void display_reset(struct drm_crtc *crtc)
{
	struct display_state *state = kzalloc(sizeof(*state), GFP_KERNEL);

	__drm_atomic_helper_crtc_reset(crtc, state ? &state->base : NULL);
}

/* The commit of the state that this copies may still be under way. */
static struct drm_crtc_state *display_duplicate_state(struct drm_crtc *crtc)
{
	struct display_state *state = kzalloc(sizeof(*state), GFP_KERNEL);

	if (!state)
		return NULL;
	__drm_atomic_helper_crtc_duplicate_state(crtc, &state->base);
	consume(state_of(crtc->state)->racy_written_in_commit);
	consume(state_of(crtc->state)->safe_written_in_check);
	display_of(crtc)->safe_between_checks++;
	return &state->base;
}

static void display_destroy_state(struct drm_crtc *crtc, struct drm_crtc_state *state)
{
	state_of(state)->safe_written_in_check++;
	__drm_atomic_helper_crtc_destroy_state(state);
	kfree(state_of(state));
}

static int display_check(struct drm_crtc *crtc, struct drm_update *update)
{
	struct display *s = display_of(crtc);

	state_of(drm_atomic_get_new_crtc_state(update, crtc))->safe_written_in_check++;
	s->racy_check_and_commit++;
	locked(s)
		s->safe_between_checks++;
	return 0;
}

static void display_flush(struct drm_crtc *crtc, struct drm_update *update)
{
	struct display_state *state = state_of(drm_atomic_get_new_crtc_state(update, crtc));
	struct display *s = display_of(crtc);

	locked(s) {
		state->racy_written_in_commit++;
		consume(state->safe_written_in_check);
		s->racy_check_and_commit++;
		s->safe_between_commits++;
	}
	s->safe_between_commits++;
}

static const struct drm_crtc_funcs display_funcs = {
	.reset = display_reset,
	.destroy = drm_crtc_cleanup,
	.atomic_duplicate_state = display_duplicate_state,
	.atomic_destroy_state = display_destroy_state,
};

static const struct drm_plane_funcs plane_funcs = {
	.reset = drm_atomic_helper_plane_reset,
	.destroy = drm_plane_cleanup,
	.atomic_duplicate_state = drm_atomic_helper_plane_duplicate_state,
	.atomic_destroy_state = drm_atomic_helper_plane_destroy_state,
};

static const struct drm_crtc_helper_funcs display_helpers = {
	.atomic_check = display_check,
	.atomic_flush = display_flush,
};

static const struct drm_mode_config_funcs display_config = {
	.atomic_check = drm_atomic_helper_check,
	.atomic_commit = drm_atomic_helper_commit,
};

static const struct drm_driver display_driver = {
	.driver_features = DRIVER_MODESET | DRIVER_ATOMIC,
	.name = "twin_display",
};

/* A CRTC that is off still has its commits, and needs no connector or device node. */
static int add_crtc(struct display *s)
{
	static const u32 format = DRM_FORMAT_XRGB8888;
	int error = drmm_mode_config_init(s->drm) ?:
		    drm_universal_plane_init(s->drm, &s->plane, 0, &plane_funcs, &format, 1, NULL,
					     DRM_PLANE_TYPE_PRIMARY, NULL) ?:
		    drm_crtc_init_with_planes(s->drm, &s->crtc, &s->plane, NULL, &display_funcs,
					      NULL);

	if (error)
		return error;
	s->drm->mode_config.funcs = &display_config;
	drm_crtc_helper_add(&s->crtc, &display_helpers);
	drm_mode_config_reset(s->drm);
	return s->crtc.state ? 0 : -ENOMEM;
}

static void display_teardown(struct display *s)
{
	/* The helpers commit on this queue, and nothing else waits until they have put the state. */
	__flush_workqueue(system_unbound_wq);
	if (!IS_ERR(s->drm))
		drm_dev_put(s->drm);
	parent_remove(&s->parent);
}

static int display_setup(struct display *s)
{
	int error = parent_add(&s->parent, "twin_display");

	if (error)
		return error;
	s->drm = drm_dev_alloc(&display_driver, s->parent.dev);
	error = PTR_ERR_OR_ZERO(s->drm) ?: add_crtc(s);
	if (error)
		display_teardown(s);
	return error;
}

/* It takes only the CRTC's lock, so it never has to back off. */
static void commit_update(struct display *s)
{
	struct drm_update *update = drm_atomic_commit_alloc(s->drm);
	struct drm_modeset_acquire_ctx locks;

	if (!update)
		return;
	drm_modeset_acquire_init(&locks, 0);
	update->acquire_ctx = &locks;
	if (!IS_ERR(drm_atomic_get_crtc_state(update, &s->crtc)))
		drm_atomic_nonblocking_commit(update);
	drm_atomic_commit_put(update);
	drm_modeset_drop_locks(&locks);
	drm_modeset_acquire_fini(&locks);
}

const struct twin drm_twins[] = {
	TWIN(display, display_setup, commit_update, commit_update, display_teardown),
	{}
};

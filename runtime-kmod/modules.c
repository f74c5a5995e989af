// SPDX-License-Identifier: MIT OR GPL-2.0
#define pr_fmt(fmt) "lockgap: " fmt

#include <linux/module.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>

#include "common/records.h"
#include "compat.h"
#include "hooks/context.h"
#include "hooks/memory.h"
#include "hooks/sites.h"
#include "hooks/texts.h"
#include "log/writer.h"
#include "modules.h"

#define MAX_UNITS 1024

/* Kept after the module has gone: loaded again, it gets the same ids and adds no records. */
struct known_module {
	u64 build_id;
	u32 first_site, site_count;
	struct module *loaded;
	/* While it is loaded, since a module that comes later may register its functions. */
	struct lockgap_unit **units;
	unsigned int unit_count;
};

static struct known_module known[LG_MAX_MODULES];
static unsigned int known_count;
static u32 next_site = 1;
static struct lockgap_unit *units[MAX_UNITS];
static unsigned int unit_count;
/* Guards all of the above. */
static DEFINE_MUTEX(modules_lock);

/* While a module is coming, its symbol table is still whole, local symbols included. */
static int find_units(const struct module *module)
{
	const struct mod_kallsyms *symbols = rcu_dereference_raw(module->kallsyms);
	unsigned int i;

	unit_count = 0;
	for (i = 0; i < symbols->num_symtab; i++) {
		const Elf_Sym *symbol = &symbols->symtab[i];
		const char *name = symbols->strtab + symbol->st_name;

		if (strcmp(name, LOCKGAP_UNIT_SYMBOL))
			continue;
		if (unit_count == MAX_UNITS) {
			pr_err("%s has more than %u files; instrument a part of it\n", module->name,
			       MAX_UNITS);
			return -E2BIG;
		}
		units[unit_count++] = (struct lockgap_unit *)symbol->st_value;
	}
	return 0;
}

static int check_abi(const struct module *module)
{
	unsigned int i;

	for (i = 0; i < unit_count; i++) {
		if (units[i]->abi_version == LOCKGAP_ABI_VERSION)
			continue;
		pr_err("%s was built for ABI version %u, and this runtime has version %u; run 'lockgap build' again\n",
		       module->name, units[i]->abi_version, LOCKGAP_ABI_VERSION);
		return -EPROTO;
	}
	return 0;
}

static struct known_module *recall_or_add(const struct module *module)
{
	struct known_module new = { .first_site = next_site };
	unsigned int i;

	for (i = 0; i < unit_count; i++) {
		new.build_id = lockgap_add_to_build_id(new.build_id, units[i]->hash);
		new.site_count += units[i]->site_count;
	}
	for (i = 0; i < known_count; i++) {
		if (known[i].build_id == new.build_id && !known[i].loaded)
			return &known[i];
	}

	if (known_count == LG_MAX_MODULES || new.site_count > lg_site_capacity() - next_site) {
		pr_err("no room for the %u sites of %s; load lockgap again, with a larger memory_mb\n",
		       new.site_count, module->name);
		return NULL;
	}
	next_site += new.site_count;
	known[known_count] = new;
	lg_write_module(module->name, units[0]->module_dir, new.build_id,
			 new.first_site);
	return &known[known_count++];
}

/* Counts through the callbacks of all units. NULL past the last. */
static struct lockgap_callback *callback_at(const struct known_module *entry, u32 index)
{
	unsigned int i;

	for (i = 0; i < entry->unit_count; i++) {
		if (index < entry->units[i]->callback_count)
			return &entry->units[i]->callbacks[index];
		index -= entry->units[i]->callback_count;
	}
	return NULL;
}

#define for_each_callback(callback, entry) \
	for (u32 index = 0; ((callback) = callback_at(entry, index)); index++)

/* A model of another module may go at any time, so only the callback's own is called directly. */
static void choose_replay(struct lockgap_callback *callback)
{
	lockgap_model only = NULL;
	unsigned int count = 0, i;

	for (i = 0; i < LOCKGAP_MAX_MODELS; i++) {
		if (callback->models[i]) {
			only = callback->models[i];
			count++;
		}
	}
	if (count != 1 || (unsigned long)only - callback->text >= callback->text_size)
		only = NULL;
	WRITE_ONCE(callback->model_count, count);
	WRITE_ONCE(callback->replay, only);
}

static void add_model(struct lockgap_callback *callback, const struct lockgap_binding *binding)
{
	unsigned int i, free = LOCKGAP_MAX_MODELS;

	lg_record(LOCKGAP_RECORD_BINDING,
		  lockgap_key_of(callback->site->id, binding->callback->id, 0, 0));
	if (!binding->model)
		return;
	for (i = LOCKGAP_MAX_MODELS; i--;) {
		if (callback->models[i] == binding->model)
			return;
		if (!callback->models[i])
			free = i;
	}
	if (free < LOCKGAP_MAX_MODELS)
		WRITE_ONCE(callback->models[free], binding->model);
	else
		lg_meet_limit(LG_IGNORED_MODELS, callback->site->id);
	choose_replay(callback);
}

/* Applies the bindings of the module that is coming. */
static void bind(struct lockgap_callback *callback)
{
	unsigned int i, j;

	for (i = 0; i < unit_count; i++) {
		for (j = 0; j < units[i]->binding_count; j++) {
			if (units[i]->bindings[j].address == callback->address)
				add_model(callback, &units[i]->bindings[j]);
		}
	}
	cond_resched();
}

static void unbind(struct lockgap_callback *callback, const struct module *going)
{
	unsigned int i;

	for (i = 0; i < LOCKGAP_MAX_MODELS; i++) {
		if (within_module_core((unsigned long)callback->models[i], going))
			WRITE_ONCE(callback->models[i], NULL);
	}
	choose_replay(callback);
}

static struct lg_range text_of(const struct module *module, enum lg_text_kind kind)
{
	return lg_module_text(module, kind == LG_INIT_TEXT);
}

/* Its globals may lie where those of an earlier module did. */
static void renew_globals(const struct module *module)
{
	unsigned int part;

	for (part = 0; part < LG_MODULE_PARTS; part++)
		lg_lifetime_end(&lg_lifetimes, lg_module_part(module, part).start,
				lg_module_part(module, part).size);
}

static int add_module(struct module *module)
{
	int error = find_units(module) ?: check_abi(module);
	struct known_module *entry, *other;
	struct lockgap_callback *callback;
	unsigned int i, j;
	u32 id;

	if (error || !unit_count)
		return error;
	entry = recall_or_add(module);
	if (!entry)
		return -ENOSPC;
	entry->units = kmemdup(units, unit_count * sizeof(*units), GFP_KERNEL);
	if (!entry->units)
		return -ENOMEM;
	entry->unit_count = unit_count;
	entry->loaded = module;

	id = entry->first_site;
	for (i = 0; i < unit_count; i++) {
		for (j = 0; j < units[i]->site_count; j++)
			lg_site_add(&units[i]->sites[j], id++);
	}
	for (i = 0; i < LG_TEXT_KINDS; i++)
		lg_texts_set(entry - known, i, text_of(module, i).start, text_of(module, i).size);
	for_each_callback(callback, entry) {
		callback->text = text_of(module, LG_TEXT).start;
		callback->text_size = text_of(module, LG_TEXT).size;
	}
	for (other = known; other < known + known_count; other++) {
		for_each_callback(callback, other)
			bind(callback);
	}
	renew_globals(module);
	return 0;
}

static void remove_module(struct known_module *entry)
{
	struct lockgap_callback *callback;
	struct known_module *other;

	kfree(entry->units);
	entry->units = NULL;
	entry->unit_count = 0;
	for (other = known; other < known + known_count; other++) {
		for_each_callback(callback, other)
			unbind(callback, entry->loaded);
	}
	lg_texts_set(entry - known, LG_TEXT, 0, 0);
	lg_sites_remove(entry->first_site, entry->site_count);
	entry->loaded = NULL;
}

/* Once it is live or going, its init code is freed. */
static void follow_module(const struct module *module, unsigned long state)
{
	struct lockgap_callback *callback;
	struct known_module *entry;

	for (entry = known; entry < known + known_count; entry++) {
		for_each_callback(callback, entry)
			WRITE_ONCE(callback->sibling, 0);
		if (entry->loaded != module)
			continue;
		lg_texts_set(entry - known, LG_INIT_TEXT, 0, 0);
		if (state == MODULE_STATE_GOING)
			remove_module(entry);
	}
}

static int on_module(struct notifier_block *block, unsigned long state, void *module)
{
	int error = 0;

	mutex_lock(&modules_lock);
	if (state == MODULE_STATE_COMING)
		error = add_module(module);
	else
		follow_module(module, state);
	mutex_unlock(&modules_lock);
	return notifier_from_errno(error);
}

static struct notifier_block notifier = { .notifier_call = on_module };

int lg_modules_start(void)
{
	return register_module_notifier(&notifier);
}

void lg_modules_stop(void)
{
	unregister_module_notifier(&notifier);
}

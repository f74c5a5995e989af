// SPDX-License-Identifier: MIT OR GPL-2.0
#define pr_fmt(fmt) "lockgap: " fmt

#include <linux/module.h>
#include <linux/rcupdate.h>
#include <linux/version.h>

#include "common/records.h"
#include "hooks/context.h"
#include "hooks/memory.h"
#include "hooks/sampling.h"
#include "log/writer.h"
#include "modules.h"

#define MAX_MODULES 64
#define MAX_UNITS 1024

/* Kept after the module has gone: loaded again, it gets the same ids and adds no records. */
struct known_module {
	u64 build_id;
	u32 first_site, site_count;
	struct module *loaded;
};

static struct known_module known[MAX_MODULES];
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

	if (known_count == MAX_MODULES || new.site_count > lg_site_capacity() - next_site) {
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

static void add_model(struct lockgap_callback *callback, const struct lockgap_binding *binding)
{
	unsigned int i = 0;

	while (i < LOCKGAP_MAX_MODELS && callback->models[i] &&
	       callback->models[i] != binding->model)
		i++;
	if (i < LOCKGAP_MAX_MODELS && binding->model)
		callback->models[i] = binding->model;
	lg_record(LOCKGAP_RECORD_BINDING,
		  lockgap_key_of(callback->site->id, binding->callback->id, 0, 0));
}

static void bind(struct lockgap_callback *callback)
{
	unsigned int i, j;

	for (i = 0; i < unit_count; i++) {
		for (j = 0; j < units[i]->binding_count; j++) {
			if (units[i]->bindings[j].address == callback->address)
				add_model(callback, &units[i]->bindings[j]);
		}
	}
}

static struct lg_range text_of(const struct module *module)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 4, 0)
	return (struct lg_range){ (unsigned long)module->mem[MOD_TEXT].base,
				  module->mem[MOD_TEXT].size };
#else
	return (struct lg_range){ (unsigned long)module->core_layout.base,
				  module->core_layout.text_size };
#endif
}

/* Its globals may lie where those of an earlier module did. */
static void renew_globals(const struct module *module)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 4, 0)
	for_each_mod_mem_type(type)
		lg_lifetime_end(&lg_lifetimes, (unsigned long)module->mem[type].base,
				module->mem[type].size);
#else
	lg_lifetime_end(&lg_lifetimes, (unsigned long)module->core_layout.base,
			module->core_layout.size);
#endif
}

static int add_module(struct module *module)
{
	struct lg_range text = text_of(module);
	int error = find_units(module) ?: check_abi(module);
	struct known_module *entry;
	unsigned int i, j;
	u32 id;

	if (error || !unit_count)
		return error;
	entry = recall_or_add(module);
	if (!entry)
		return -ENOSPC;

	entry->loaded = module;
	id = entry->first_site;
	for (i = 0; i < unit_count; i++) {
		for (j = 0; j < units[i]->site_count; j++)
			lg_site_add(&units[i]->sites[j], id++);
	}
	for (i = 0; i < unit_count; i++) {
		for (j = 0; j < units[i]->callback_count; j++) {
			units[i]->callbacks[j].text = text.start;
			units[i]->callbacks[j].text_size = text.size;
			bind(&units[i]->callbacks[j]);
		}
		cond_resched();
	}
	renew_globals(module);
	return 0;
}

static void remove_module(const struct module *module)
{
	struct known_module *entry;

	for (entry = known; entry < known + known_count; entry++) {
		if (entry->loaded != module)
			continue;
		lg_sites_remove(entry->first_site, entry->site_count);
		entry->loaded = NULL;
	}
}

static int on_module(struct notifier_block *block, unsigned long state, void *module)
{
	int error = 0;

	mutex_lock(&modules_lock);
	if (state == MODULE_STATE_COMING)
		error = add_module(module);
	else if (state == MODULE_STATE_GOING)
		remove_module(module);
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

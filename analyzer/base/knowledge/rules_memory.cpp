#include "analyzer/base/knowledge/rules.h"

namespace lockgap::knowledge {
namespace {

void allocator(Table& t, Names functions, const Object& size) {
  call(t, std::move(functions), {effect(Verb::Allocate, result(), size)});
}

/// kmalloc() and its relatives are wrappers that end in one of these. Frees need no rules: the
/// runtime follows the allocators' tracepoints.
void addAllocators(Table& t) {
  allocator(t, {"kmalloc_trace", "__kmalloc_cache_noprof", "devm_kmemdup"}, arg(2));
  allocator(t, {"kmalloc_node_trace", "__kmalloc_cache_node_noprof"}, arg(3));
  allocator(t,
            {"__kmalloc", "__kmalloc_noprof", "__kmalloc_node", "__kmalloc_node_noprof",
             "kmalloc_large*", "__kmalloc_large*", "kvmalloc_node", "__kvmalloc_node_noprof",
             "vmalloc", "vmalloc_noprof", "vmalloc_node*", "vmalloc_user*", "vzalloc*", "__vmalloc",
             "__vmalloc_noprof"},
            arg(0));
  allocator(t, {"kmemdup", "kmemdup_noprof", "devm_kmalloc", "dma_alloc_attrs", "dmam_alloc_attrs"},
            arg(1));
  allocator(t, {"kmem_cache_alloc", "kmem_cache_alloc_noprof", "kmem_cache_alloc_node*"},
            arg(0).measuredBy("kmem_cache_size"));
}

void addCopies(Table& t) {
  const Effect writesFirst = effect(Verb::Write, arg(0), arg(2));
  const Effect readsFirst = effect(Verb::Read, arg(0), arg(2));
  const Effect readsSecond = effect(Verb::Read, arg(1), arg(2));
  // The compiler turns most calls of these three into intrinsics, which need no rules.
  call(t, {"memcpy", "memmove"}, {writesFirst, readsSecond});
  call(t, {"memset", "_copy_from_user", "memcpy_fromio"}, {writesFirst});
  call(t, {"memcmp"}, {readsFirst, readsSecond});
  call(t, {"_copy_to_user", "memcpy_toio"}, {readsSecond});
}

} // namespace

void addMemoryRules(Table& table) {
  addAllocators(table);
  addCopies(table);
  table.types.push_back(
      {TypeKind::Embedded,
       {"list_head",  "hlist_head", "hlist_node",    "hlist_nulls_*",   "hlist_bl_*",
        "llist_head", "llist_node", "rb_node",       "rb_root",         "rb_root_cached",
        "atomic_t",   "atomic64_t", "atomic_long_t", "refcount_struct", "kref",
        "local_t",    "local64_t",  "u64_stats_t",   "sk_buff_head",    "sk_buff_list",
        "__kfifo",    "cpumask"}});
  table.types.push_back({TypeKind::Unshared, {"page", "folio", "static_key*", "_ddebug"}});
  table.privateResults = {"*memdup*", "skb_push",    "skb_put",
                          "skb_pull", "alloc_*dev*", "usb_alloc_urb"};
  table.kernelGlobals = {"jiffies",      "jiffies_64",     "page_offset_base", "vmemmap_base",
                         "phys_base",    "kmalloc_caches", "system_*wq",       "nr_cpu_ids",
                         "__cpu_*_mask", "boot_cpu_data",  "current_task",     "__preempt_count",
                         "pcpu_hot",     "cpu_number",     "this_cpu_off",     "__per_cpu_offset"};
  table.macroGlobals = {"__already_done", "__warned",        "__print_once", "___done", "_rs",
                        "__UNIQUE_ID*",   "__addressable_*", "_entry*"};
  table.perCpuAnchors = {"this_cpu_off", "cpu_number", "pcpu_hot"};
  table.printers = {"_printk",     "_dev_*",      "__dynamic_*", "netdev_printk", "netdev_err",
                    "netdev_warn", "netdev_info", "seq_printf",  "seq_put*",      "*sprintf",
                    "*snprintf",   "*scnprintf",  "sysfs_emit*"};
}

} // namespace lockgap::knowledge

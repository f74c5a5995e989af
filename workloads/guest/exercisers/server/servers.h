#pragma once

#include "common/crew.h"
#include "common/program.h"

/// Some drivers have a process where others have hardware. Each of these makes devices through such
/// a driver's node, and gives the crew the steps that stand behind them. It waits for the crew.
namespace lockgap::guest {

/// Two Ethernet interfaces, local0 and peer0, that are wired together.
void serveTaps(Crew& crew, const Operands& operands);
/// A keyboard and pad with force feedback.
void serveInputDevice(Crew& crew, const Operands& operands);
/// A keyboard and mouse with the operands' bus, vendor and product, each in hexadecimal.
void serveHidDevice(Crew& crew, const Operands& operands);
/// Two terminals on a null modem, both with the line discipline of that number.
void serveLineDiscipline(Crew& crew, const Operands& operands);

/// Repeats a step that makes and destroys devices, but not while the workload waits for the
/// devices to settle.
void repeatOnceWorking(Crew& crew, Clock::duration rest, const Crew::Step& step);

/// Throws unless `succeeded`, with the reason in errno.
void require(bool succeeded, const std::string& action);

} // namespace lockgap::guest

/* A DLL that calls back from its DllMain, where a Delphi DLL runs its units' finalization. */
#include <windows.h>

static void (*on_detach)(void);

__declspec(dllexport) void plugin_call_on_detach(void (*function)(void)) { on_detach = function; }

BOOL WINAPI DllMain(HINSTANCE self, DWORD event, void *reserved) {
  (void)self;
  (void)reserved;
  if (event == DLL_PROCESS_DETACH && on_detach) on_detach();
  return TRUE;
}

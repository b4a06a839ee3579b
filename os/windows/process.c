#include "os/process.h"

#include "os/sync.h"
#include "os/windows/system.h"

#include <io.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_PATH = 1024 };

const char *os_environment(const char *name)
{
    return getenv(name);
}

bool os_absolute_path(const char *path, char *absolute, size_t capacity)
{
    KEEP_LAST_ERROR;
    DWORD length = GetFullPathNameA(path, (DWORD)capacity, absolute, NULL);
    return length > 0 && length < capacity;
}

uint32_t os_process_id(void)
{
    return GetCurrentProcessId();
}

uint64_t os_random_word(void)
{
    uint64_t word = (__builtin_ia32_rdtsc() ^ (uint64_t)os_process_id() << 32) * 0x9e3779b97f4a7c15;
    return word ^ word >> 32;
}

unsigned os_processor_count(void)
{
    DWORD_PTR allowed = 0, present;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
    /* There is no mask when the process spans several groups of processors. */
    return allowed != 0 ? (unsigned)__builtin_popcountll(allowed)
                        : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

size_t os_memory_limit(void)
{
    KEEP_LAST_ERROR;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job = {0};
    QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job, NULL);
    DWORD limits = job.BasicLimitInformation.LimitFlags;
    size_t of_job = limits & JOB_OBJECT_LIMIT_JOB_MEMORY ? job.JobMemoryLimit : SIZE_MAX;
    size_t own = limits & JOB_OBJECT_LIMIT_PROCESS_MEMORY ? job.ProcessMemoryLimit : SIZE_MAX;
    return own < of_job ? own : of_job;
}

static void write_all(HANDLE file, const char *text, size_t length)
{
    for (DWORD written; length > 0; text += written, length -= written)
        if (!WriteFile(file, text, length < MAXLONG ? (DWORD)length : MAXLONG, &written, NULL) ||
            written == 0)
            return;
}

void os_write_text(int descriptor, const char *text, size_t length)
{
    KEEP_LAST_ERROR;
    write_all((HANDLE)_get_osfhandle(descriptor), text, length);
}

/* The kernel's name for the file. */
static bool translate_path(const char *path, UNICODE_STRING *name)
{
    char absolute[LONGEST_PATH], prefixed[LONGEST_PATH];
    if (!os_absolute_path(path, absolute, sizeof absolute - sizeof "\\??\\UNC"))
        return false;
    const char *rest = absolute, *prefix = "";
    if (absolute[0] == '\\' && (absolute[2] == '.' || absolute[2] == '?'))
        rest += strlen("\\\\?\\");
    else if (absolute[0] == '\\')
        prefix = "UNC", rest++;
    int bytes = snprintf(prefixed, sizeof prefixed, "\\??\\%s%s", prefix, rest);
    int letters = MultiByteToWideChar(CP_ACP, 0, prefixed, bytes, name->Buffer, LONGEST_PATH);
    name->Length = name->MaximumLength = (USHORT)((size_t)letters * sizeof(WCHAR));
    return letters > 0;
}

/* CreateFile would allocate from the process heap. */
bool os_append_text(const char *path, const char *text, size_t length)
{
    KEEP_LAST_ERROR;
    WCHAR letters[LONGEST_PATH];
    UNICODE_STRING name = {.Buffer = letters};
    OBJECT_ATTRIBUTES attributes = {sizeof attributes, .ObjectName = &name,
                                    .Attributes = OBJ_CASE_INSENSITIVE};
    IO_STATUS_BLOCK status;
    HANDLE file;
    if (!translate_path(path, &name) ||
        !NT_SUCCESS(NtCreateFile(&file, FILE_APPEND_DATA | SYNCHRONIZE, &attributes, &status, NULL,
                                 FILE_ATTRIBUTE_NORMAL, FILE_SHARE_VALID_FLAGS, FILE_OPEN_IF,
                                 FILE_SYNCHRONOUS_IO_NONALERT | FILE_NON_DIRECTORY_FILE, NULL, 0)))
        return false;
    write_all(file, text, length);
    CloseHandle(file);
    return true;
}

void os_around_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    (void)before, (void)in_parent, (void)in_child;
}

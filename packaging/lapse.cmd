@echo off
rem Runs Lapse from an unpacked archive.
rem
rem   JAVA_HOME        the Java to use, in place of the one on the PATH
rem   LAPSE_JAVA_OPTS  options for the JVM, which win over those in jvm.options
setlocal

set "LAPSE_JAVA=java"
if defined JAVA_HOME set "LAPSE_JAVA=%JAVA_HOME%\bin\java.exe"

"%LAPSE_JAVA%" -version 2>&1 | findstr /r /c:"version .1[7-9]" /c:"version .[2-9][0-9]" >nul
if errorlevel 1 (
  echo lapse: needs Java 17 or later: put java on the PATH, or set JAVA_HOME 1>&2
  exit /b 1
)

"%LAPSE_JAVA%" "@%~dp0..\conf\jvm.options" %LAPSE_JAVA_OPTS% -jar "%~dp0..\lib\lapse.jar" %*
exit /b %ERRORLEVEL%

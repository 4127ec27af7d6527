<#-- The template of notices/LIBRARIES.txt in the archives, which the build fills from the libraries' own POMs. -->
lib/lapse.jar holds these libraries, each under its own license. The folders beside this file have every license and
notice that their jars carry. The text of the Apache License 2.0 is in jackson-core/META-INF/LICENSE.
<#list dependencyMap as entry>
<#assign library = entry.getKey()/>

${library.groupId}:${library.artifactId} ${library.version}
<#if (library.organization.name)??>
  By: ${library.organization.name}
</#if>
<#if library.url??>
  Home: ${library.url}
</#if>
<#list library.licenses as license>
  License: ${license.name}<#if license.url??>, ${license.url}</#if>
</#list>
</#list>

//.kernel GemmXmx
//.platform XE2
//.thread_config numGRF=128, numAcc=4, numSWSB=16
//.options_string "-emitCrossThreadOffR0Reloc -hashmovs 2568495339 1539964043 -hashmovs1 0 1 "
//.full_options "-emitLocation -wideMulMadOpsEn -enableCoalesceScalarMoves -supportLSCImmScale 0 -samplerHeaderWA -enablePreemptionR0Only -hasRNEandDenorm -noStitchExternFunc -useInlineData -emitCrossThreadOffR0Reloc -abortOnSpill 4 -enableBundleCR 3 -freqBasedSpillCost 8 -freqBasedSpillCostFunc 1 -boundsChecking -presched-rp 100 -nodpsendreorder -SBIDDepLoc -PVCSendWARWA -output -binary -dumpcommonisa -dumpcombinedcisa -dumpvisa -printHexFloatInAsm -noverifyCISA -enableHalfLSC -partialInt64 -activeThreadsOnlyBarrier -generateDebugInfo -hashmovs 2568495339 1539964043 -hashmovs1 0 1 -GRFBumpUpNumber 2 "
//.instCount 447
//.RA type	LOCAL_FIRST_FIT_BC_RA
//.git-hash 

//.declare BuiltInR0 (0)  rf=r size=64 type=ud align=32 words (r0.0) IsBuiltin
//.declare  (1)  rf=r size=64 type=ud align=32 words (r35.0) IsBuiltin
//.declare BuiltinA0 (2)  rf=a size=4 type=ud align=1 words (a0.0) IsBuiltin
//.declare BuiltinA0Dot2 (3)  rf=a size=4 type=ud align=1 words (a0.2) IsBuiltin
//.declare BuiltinSR0Dot1 (5)  rf=r size=4 type=ud align=2 words IsBuiltin
//.declare %null (10)  rf=r size=4 type=ud align=32 words
//.declare %local_id_x (13)  rf=r size=4 type=ud align=2 words (r2.6)
//.declare %local_id_y (14)  rf=r size=4 type=ud align=2 words (r2.7)
//.declare %local_size_x (15)  rf=r size=4 type=ud align=2 words (r2.2)
//.declare %local_size_y (16)  rf=r size=4 type=ud align=2 words (r2.3)
//.declare %group_id_x (17)  rf=r size=4 type=ud align=2 words (r0.1)
//.declare %group_id_y (18)  rf=r size=4 type=ud align=2 words (r0.6)
//.declare %group_id_z (19)  rf=r size=4 type=ud align=2 words (r0.7)
//.declare %group_count_x (20)  rf=r size=4 type=ud align=2 words (r2.4)
//.declare %group_count_y (21)  rf=r size=4 type=ud align=2 words (r2.5)
//.declare %tsc (22)  rf=r size=20 type=ud align=2 words
//.declare %arg (23)  rf=r size=0 type=ud align=32 words (r26.0)
//.declare %retval (24)  rf=r size=0 type=ud align=32 words (r26.0) Output
//.declare %sp (25)  rf=r size=8 type=uq align=32 words (r127.3)
//.declare %fp (26)  rf=r size=8 type=uq align=32 words (r127.2)
//.declare %sr0 (27)  rf=r size=16 type=ud align=2 words
//.declare %cr0 (28)  rf=r size=12 type=ud align=2 words
//.declare %ce0 (29)  rf=r size=4 type=ud align=2 words
//.declare %dbg0 (30)  rf=r size=8 type=ud align=2 words
//.declare implBufPtr (32)  rf=r size=8 type=uq align=32 words (r126.0)
//.declare localIdBufPtr (33)  rf=r size=8 type=uq align=32 words (r126.3)
//.declare %msg0 (34)  rf=r size=12 type=ud align=2 words
//.declare %scratchloc (35)  rf=r size=8 type=uq align=4 words (s0.7)
//.declare V0033 (43)  rf=r size=64 type=d alias=+0 align=32 words (r35.0)
//.declare V0034 (44)  rf=r size=8 type=uq align=4 words (r1.0)
//.declare V0035 (45)  rf=r size=8 type=uq align=4 words (r1.1)
//.declare V0036 (46)  rf=r size=8 type=uq align=4 words (r1.2)
//.declare V0037 (47)  rf=r size=4 type=d align=2 words (r1.6)
//.declare V0039 (49)  rf=r size=32 type=d alias=+0 align=32 words (r35.0)
//.declare V0041 (51)  rf=r size=8 type=uq align=4 words (r2.0)
//.declare V0050 (60)  rf=r size=1024 type=w align=32 words (r3.0)
//.declare V0051 (61)  rf=r size=1024 type=d align=32 words (r19.0)
//.declare V0054 (64)  rf=r size=4 type=d align=2 words (r1.7)
//.declare V0055 (65)  rf=r size=32 type=b alias=V0039+0 align=32 words (r35.0)
//.declare V0056 (66)  rf=r size=1 type=b align=1 words (r1.32)
//.declare V0057 (67)  rf=r size=2 type=w align=1 words (r1.17)
//.declare V0058 (68)  rf=r size=2 type=w align=1 words (r2.0)
//.declare V0059 (69)  rf=r size=1 type=ub alias=V0056+0 align=1 words (r1.32)
//.declare V0060 (70)  rf=r size=2 type=w align=1 words (r3.0)
//.declare V0061 (71)  rf=r size=2 type=uw alias=V0058+0 align=1 words (r2.0)
//.declare V0062 (72)  rf=r size=2 type=uw alias=V0060+0 align=1 words (r3.0)
//.declare V0063 (73)  rf=r size=2 type=b align=1 words (r4.0)
//.declare V0064 (74)  rf=r size=4 type=d align=2 words (r5.0)
//.declare V0065 (75)  rf=r size=2 type=ub alias=V0063+0 align=1 words (r4.0)
//.declare V0066 (76)  rf=r size=4 type=d align=2 words (r6.0)
//.declare V0067 (77)  rf=r size=4 type=d align=2 words (r126.0)
//.declare V0068 (78)  rf=r size=4 type=d align=2 words (r7.0)
//.declare V0069 (79)  rf=r size=2 type=w align=1 words (r7.2)
//.declare V0070 (80)  rf=r size=2 type=w align=1 words (r8.0)
//.declare V0071 (81)  rf=r size=2 type=b align=1 words (r9.0)
//.declare V0072 (82)  rf=r size=4 type=d align=2 words (r10.0)
//.declare V0073 (83)  rf=r size=2 type=ub alias=V0071+0 align=1 words (r9.0)
//.declare V0074 (84)  rf=r size=4 type=d align=2 words (r36.0)
//.declare P01 (85)  rf=f16  size=2 type=uw align=1 words (f0.1)
//.declare V0075 (86)  rf=r size=512 type=f align=32 words (r38.0)
//.declare V0076 (87)  rf=r size=512 type=f align=32 words (r46.0)
//.declare V0077 (88)  rf=r size=512 type=f align=32 words (r54.0)
//.declare V0078 (89)  rf=r size=512 type=f align=32 words (r62.0)
//.declare V0079 (90)  rf=r size=512 type=f align=32 words (r70.0)
//.declare V0080 (91)  rf=r size=512 type=f align=32 words (r78.0)
//.declare V0081 (92)  rf=r size=512 type=f align=32 words (r86.0)
//.declare V0082 (93)  rf=r size=512 type=f align=32 words (r94.0)
//.declare V0083 (94)  rf=r size=4 type=d align=2 words (r1.7)
//.declare V0084 (95)  rf=r size=8 type=q alias=V0034+0 align=32 words (r1.0)
//.declare V0087 (98)  rf=r size=8 type=q alias=V0035+0 align=32 words (r1.1)
//.declare V0088 (99)  rf=r size=32 type=d align=32 words (r125.0)
//.declare V0089 (100)  rf=r size=32 type=q alias=V0088+0 align=32 words (r125.0)
//.declare V0090 (101)  rf=r size=32 type=d align=32 words (r37.0)
//.declare V0091 (102)  rf=r size=32 type=q alias=V0090+0 align=32 words (r37.0)
//.declare V0092 (103)  rf=r size=4 type=d align=2 words (r126.1)
//.declare V0093 (104)  rf=r size=1024 type=ud alias=V0050+0 align=32 words (r3.0)
//.declare P02 (105)  rf=f16  size=2 type=uw align=1 words (f0.0)
//.declare V0098 (110)  rf=r size=4 type=d align=32 words (r3.0)
//.declare V0099 (111)  rf=r size=8 type=q alias=V0036+0 align=32 words (r1.2)
//.declare V0101 (113)  rf=r size=8 type=q align=4 words (r1.4)
//.declare V0102 (114)  rf=r size=8 type=q align=4 words (r3.1)
//.declare V0104 (116)  rf=r size=8 type=q align=4 words (r4.0)
//.declare V0106 (118)  rf=r size=64 type=hf align=32 words (r2.0)
//.declare V0107 (119)  rf=r size=64 type=w alias=V0106+0 align=32 words (r2.0)
//.declare V0109 (121)  rf=r size=8 type=uq align=32 words (r5.0)
//.declare V0114 (126)  rf=r size=4 type=d align=2 words (r7.0)
//.declare V0115 (127)  rf=r size=4 type=d align=32 words (r8.0)
//.declare V0117 (129)  rf=r size=8 type=q align=4 words (r9.0)
//.declare V0119 (131)  rf=r size=64 type=hf align=32 words (r6.0)
//.declare V0120 (132)  rf=r size=64 type=w alias=V0119+0 align=32 words (r6.0)
//.declare V0122 (134)  rf=r size=8 type=uq align=32 words (r10.0)
//.declare V0127 (139)  rf=r size=4 type=d align=2 words (r1.7)
//.declare V0128 (140)  rf=r size=4 type=d align=32 words (r2.0)
//.declare V0130 (142)  rf=r size=8 type=q align=4 words (r3.0)
//.declare V0132 (144)  rf=r size=64 type=hf align=32 words (r11.0)
//.declare V0133 (145)  rf=r size=64 type=w alias=V0132+0 align=32 words (r11.0)
//.declare V0135 (147)  rf=r size=8 type=uq align=32 words (r4.0)
//.declare V0140 (152)  rf=r size=4 type=d align=2 words (r7.0)
//.declare V0141 (153)  rf=r size=4 type=d align=32 words (r6.0)
//.declare V0143 (155)  rf=r size=8 type=q align=4 words (r8.0)
//.declare V0145 (157)  rf=r size=64 type=hf align=32 words (r5.0)
//.declare V0146 (158)  rf=r size=64 type=w alias=V0145+0 align=32 words (r5.0)
//.declare V0148 (160)  rf=r size=8 type=uq align=32 words (r9.0)
//.declare V0153 (165)  rf=r size=4 type=d align=2 words (r1.7)
//.declare V0154 (166)  rf=r size=4 type=d align=32 words (r2.0)
//.declare V0156 (168)  rf=r size=8 type=q align=4 words (r3.0)
//.declare V0158 (170)  rf=r size=64 type=hf align=32 words (r10.0)
//.declare V0159 (171)  rf=r size=64 type=w alias=V0158+0 align=32 words (r10.0)
//.declare V0161 (173)  rf=r size=8 type=uq align=32 words (r4.0)
//.declare V0166 (178)  rf=r size=4 type=d align=2 words (r6.0)
//.declare V0167 (179)  rf=r size=4 type=d align=32 words (r5.0)
//.declare V0169 (181)  rf=r size=8 type=q align=4 words (r8.0)
//.declare V0171 (183)  rf=r size=64 type=hf align=32 words (r7.0)
//.declare V0172 (184)  rf=r size=64 type=w alias=V0171+0 align=32 words (r7.0)
//.declare V0174 (186)  rf=r size=8 type=uq align=32 words (r9.0)
//.declare V0179 (191)  rf=r size=4 type=d align=2 words (r1.7)
//.declare V0180 (192)  rf=r size=4 type=d align=32 words (r2.0)
//.declare V0182 (194)  rf=r size=8 type=q align=4 words (r3.0)
//.declare V0184 (196)  rf=r size=64 type=hf align=32 words (r11.0)
//.declare V0185 (197)  rf=r size=64 type=w alias=V0184+0 align=32 words (r11.0)
//.declare V0187 (199)  rf=r size=8 type=uq align=32 words (r4.0)
//.declare V0192 (204)  rf=r size=4 type=d align=2 words (r5.0)
//.declare V0193 (205)  rf=r size=4 type=d align=32 words (r7.0)
//.declare V0195 (207)  rf=r size=8 type=q align=4 words (r8.0)
//.declare V0197 (209)  rf=r size=64 type=hf align=32 words (r6.0)
//.declare V0198 (210)  rf=r size=64 type=w alias=V0197+0 align=32 words (r6.0)
//.declare V0200 (212)  rf=r size=8 type=uq align=32 words (r9.0)
//.declare V0201 (213)  rf=r size=4 type=d align=2 words (r1.7)
//.declare V0206 (218)  rf=r size=4 type=d align=32 words (r3.0)
//.declare V0208 (220)  rf=r size=8 type=q align=4 words (r4.0)
//.declare V0210 (222)  rf=r size=64 type=hf align=32 words (r2.0)
//.declare V0211 (223)  rf=r size=64 type=w alias=V0210+0 align=32 words (r2.0)
//.declare V0213 (225)  rf=r size=8 type=uq align=32 words (r10.0)
//.declare V0218 (230)  rf=r size=4 type=d align=2 words (r7.0)
//.declare V0219 (231)  rf=r size=4 type=d align=32 words (r6.0)
//.declare V0221 (233)  rf=r size=8 type=q align=4 words (r8.0)
//.declare V0223 (235)  rf=r size=64 type=hf align=32 words (r5.0)
//.declare V0224 (236)  rf=r size=64 type=w alias=V0223+0 align=32 words (r5.0)
//.declare V0226 (238)  rf=r size=8 type=uq align=32 words (r9.0)
//.declare V0231 (243)  rf=r size=4 type=d align=2 words (r1.7)
//.declare V0232 (244)  rf=r size=4 type=d align=32 words (r2.0)
//.declare V0234 (246)  rf=r size=8 type=q align=4 words (r3.0)
//.declare V0236 (248)  rf=r size=64 type=hf align=32 words (r11.0)
//.declare V0237 (249)  rf=r size=64 type=w alias=V0236+0 align=32 words (r11.0)
//.declare V0239 (251)  rf=r size=8 type=uq align=32 words (r4.0)
//.declare V0244 (256)  rf=r size=4 type=d align=2 words (r6.0)
//.declare V0245 (257)  rf=r size=4 type=d align=32 words (r5.0)
//.declare V0247 (259)  rf=r size=8 type=q align=4 words (r8.0)
//.declare V0249 (261)  rf=r size=64 type=hf align=32 words (r7.0)
//.declare V0250 (262)  rf=r size=64 type=w alias=V0249+0 align=32 words (r7.0)
//.declare V0252 (264)  rf=r size=8 type=uq align=32 words (r9.0)
//.declare V0257 (269)  rf=r size=4 type=d align=2 words (r1.7)
//.declare V0258 (270)  rf=r size=4 type=d align=32 words (r2.0)
//.declare V0260 (272)  rf=r size=8 type=q align=4 words (r3.0)
//.declare V0262 (274)  rf=r size=64 type=hf align=32 words (r10.0)
//.declare V0263 (275)  rf=r size=64 type=w alias=V0262+0 align=32 words (r10.0)
//.declare V0265 (277)  rf=r size=8 type=uq align=32 words (r4.0)
//.declare V0270 (282)  rf=r size=4 type=d align=2 words (r5.0)
//.declare V0271 (283)  rf=r size=4 type=d align=32 words (r7.0)
//.declare V0273 (285)  rf=r size=8 type=q align=4 words (r8.0)
//.declare V0275 (287)  rf=r size=64 type=hf align=32 words (r6.0)
//.declare V0276 (288)  rf=r size=64 type=w alias=V0275+0 align=32 words (r6.0)
//.declare V0278 (290)  rf=r size=8 type=uq align=32 words (r9.0)
//.declare V0283 (295)  rf=r size=4 type=d align=2 words (r1.7)
//.declare V0284 (296)  rf=r size=4 type=d align=32 words (r2.0)
//.declare V0286 (298)  rf=r size=8 type=q align=4 words (r3.0)
//.declare V0288 (300)  rf=r size=64 type=hf align=32 words (r11.0)
//.declare V0289 (301)  rf=r size=64 type=w alias=V0288+0 align=32 words (r11.0)
//.declare V0291 (303)  rf=r size=8 type=uq align=32 words (r4.0)
//.declare V0296 (308)  rf=r size=4 type=d align=2 words (r7.0)
//.declare V0297 (309)  rf=r size=4 type=d align=32 words (r6.0)
//.declare V0299 (311)  rf=r size=8 type=q align=4 words (r8.0)
//.declare V0301 (313)  rf=r size=64 type=hf align=32 words (r5.0)
//.declare V0302 (314)  rf=r size=64 type=w alias=V0301+0 align=32 words (r5.0)
//.declare V0304 (316)  rf=r size=8 type=uq align=32 words (r9.0)
//.declare V0305 (317)  rf=r size=4 type=d align=2 words (r1.7)
//.declare V0310 (322)  rf=r size=4 type=d align=32 words (r3.0)
//.declare V0312 (324)  rf=r size=8 type=q align=4 words (r4.0)
//.declare V0314 (326)  rf=r size=64 type=hf align=32 words (r2.0)
//.declare V0315 (327)  rf=r size=64 type=w alias=V0314+0 align=32 words (r2.0)
//.declare V0317 (329)  rf=r size=8 type=uq align=32 words (r10.0)
//.declare V0322 (334)  rf=r size=4 type=d align=2 words (r6.0)
//.declare V0323 (335)  rf=r size=4 type=d align=32 words (r5.0)
//.declare V0325 (337)  rf=r size=8 type=q align=4 words (r8.0)
//.declare V0327 (339)  rf=r size=64 type=hf align=32 words (r7.0)
//.declare V0328 (340)  rf=r size=64 type=w alias=V0327+0 align=32 words (r7.0)
//.declare V0330 (342)  rf=r size=8 type=uq align=32 words (r9.0)
//.declare V0335 (347)  rf=r size=4 type=d align=2 words (r1.7)
//.declare V0336 (348)  rf=r size=4 type=d align=32 words (r2.0)
//.declare V0338 (350)  rf=r size=8 type=q align=4 words (r3.0)
//.declare V0340 (352)  rf=r size=64 type=hf align=32 words (r11.0)
//.declare V0341 (353)  rf=r size=64 type=w alias=V0340+0 align=32 words (r11.0)
//.declare V0343 (355)  rf=r size=8 type=uq align=32 words (r4.0)
//.declare V0348 (360)  rf=r size=4 type=d align=2 words (r5.0)
//.declare V0349 (361)  rf=r size=4 type=d align=32 words (r7.0)
//.declare V0351 (363)  rf=r size=8 type=q align=4 words (r8.0)
//.declare V0353 (365)  rf=r size=64 type=hf align=32 words (r6.0)
//.declare V0354 (366)  rf=r size=64 type=w alias=V0353+0 align=32 words (r6.0)
//.declare V0356 (368)  rf=r size=8 type=uq align=32 words (r9.0)
//.declare V0361 (373)  rf=r size=4 type=d align=2 words (r1.7)
//.declare V0362 (374)  rf=r size=4 type=d align=32 words (r2.0)
//.declare V0364 (376)  rf=r size=8 type=q align=4 words (r3.0)
//.declare V0366 (378)  rf=r size=64 type=hf align=32 words (r10.0)
//.declare V0367 (379)  rf=r size=64 type=w alias=V0366+0 align=32 words (r10.0)
//.declare V0369 (381)  rf=r size=8 type=uq align=32 words (r4.0)
//.declare V0374 (386)  rf=r size=4 type=d align=2 words (r7.0)
//.declare V0375 (387)  rf=r size=4 type=d align=32 words (r6.0)
//.declare V0377 (389)  rf=r size=8 type=q align=4 words (r8.0)
//.declare V0379 (391)  rf=r size=64 type=hf align=32 words (r5.0)
//.declare V0380 (392)  rf=r size=64 type=w alias=V0379+0 align=32 words (r5.0)
//.declare V0382 (394)  rf=r size=8 type=uq align=32 words (r9.0)
//.declare V0387 (399)  rf=r size=4 type=d align=2 words (r1.7)
//.declare V0388 (400)  rf=r size=4 type=d align=32 words (r2.0)
//.declare V0390 (402)  rf=r size=8 type=q align=4 words (r3.0)
//.declare V0392 (404)  rf=r size=64 type=hf align=32 words (r11.0)
//.declare V0393 (405)  rf=r size=64 type=w alias=V0392+0 align=32 words (r11.0)
//.declare V0395 (407)  rf=r size=8 type=uq align=32 words (r4.0)
//.declare V0400 (412)  rf=r size=4 type=d align=2 words (r6.0)
//.declare V0401 (413)  rf=r size=4 type=d align=32 words (r5.0)
//.declare V0403 (415)  rf=r size=8 type=q align=4 words (r8.0)
//.declare V0405 (417)  rf=r size=64 type=hf align=32 words (r7.0)
//.declare V0406 (418)  rf=r size=64 type=w alias=V0405+0 align=32 words (r7.0)
//.declare V0408 (420)  rf=r size=8 type=uq align=32 words (r9.0)
//.declare V0409 (421)  rf=r size=4 type=d align=2 words (r1.7)
//.declare V0414 (426)  rf=r size=4 type=d align=32 words (r3.0)
//.declare V0416 (428)  rf=r size=8 type=q align=4 words (r4.0)
//.declare V0418 (430)  rf=r size=64 type=hf align=32 words (r2.0)
//.declare V0419 (431)  rf=r size=64 type=w alias=V0418+0 align=32 words (r2.0)
//.declare V0421 (433)  rf=r size=8 type=uq align=32 words (r10.0)
//.declare V0426 (438)  rf=r size=4 type=d align=2 words (r5.0)
//.declare V0427 (439)  rf=r size=4 type=d align=32 words (r7.0)
//.declare V0429 (441)  rf=r size=8 type=q align=4 words (r8.0)
//.declare V0431 (443)  rf=r size=64 type=hf align=32 words (r6.0)
//.declare V0432 (444)  rf=r size=64 type=w alias=V0431+0 align=32 words (r6.0)
//.declare V0434 (446)  rf=r size=8 type=uq align=32 words (r9.0)
//.declare V0439 (451)  rf=r size=4 type=d align=2 words (r1.7)
//.declare V0440 (452)  rf=r size=4 type=d align=32 words (r2.0)
//.declare V0442 (454)  rf=r size=8 type=q align=4 words (r3.0)
//.declare V0444 (456)  rf=r size=64 type=hf align=32 words (r11.0)
//.declare V0445 (457)  rf=r size=64 type=w alias=V0444+0 align=32 words (r11.0)
//.declare V0447 (459)  rf=r size=8 type=uq align=32 words (r4.0)
//.declare V0452 (464)  rf=r size=4 type=d align=2 words (r7.0)
//.declare V0453 (465)  rf=r size=4 type=d align=32 words (r6.0)
//.declare V0455 (467)  rf=r size=8 type=q align=4 words (r8.0)
//.declare V0457 (469)  rf=r size=64 type=hf align=32 words (r5.0)
//.declare V0458 (470)  rf=r size=64 type=w alias=V0457+0 align=32 words (r5.0)
//.declare V0460 (472)  rf=r size=8 type=uq align=32 words (r9.0)
//.declare V0465 (477)  rf=r size=4 type=d align=2 words (r1.7)
//.declare V0466 (478)  rf=r size=4 type=d align=32 words (r2.0)
//.declare V0468 (480)  rf=r size=8 type=q align=4 words (r3.0)
//.declare V0470 (482)  rf=r size=64 type=hf align=32 words (r10.0)
//.declare V0471 (483)  rf=r size=64 type=w alias=V0470+0 align=32 words (r10.0)
//.declare V0473 (485)  rf=r size=8 type=uq align=32 words (r4.0)
//.declare V0478 (490)  rf=r size=4 type=d align=2 words (r6.0)
//.declare V0479 (491)  rf=r size=4 type=d align=32 words (r5.0)
//.declare V0481 (493)  rf=r size=8 type=q align=4 words (r8.0)
//.declare V0483 (495)  rf=r size=64 type=hf align=32 words (r7.0)
//.declare V0484 (496)  rf=r size=64 type=w alias=V0483+0 align=32 words (r7.0)
//.declare V0486 (498)  rf=r size=8 type=uq align=32 words (r9.0)
//.declare V0491 (503)  rf=r size=4 type=d align=2 words (r1.7)
//.declare V0492 (504)  rf=r size=4 type=d align=32 words (r2.0)
//.declare V0494 (506)  rf=r size=8 type=q align=4 words (r3.0)
//.declare V0496 (508)  rf=r size=64 type=hf align=32 words (r11.0)
//.declare V0497 (509)  rf=r size=64 type=w alias=V0496+0 align=32 words (r11.0)
//.declare V0499 (511)  rf=r size=8 type=uq align=32 words (r4.0)
//.declare V0504 (516)  rf=r size=4 type=d align=2 words (r5.0)
//.declare V0505 (517)  rf=r size=4 type=d align=32 words (r7.0)
//.declare V0507 (519)  rf=r size=8 type=q align=4 words (r8.0)
//.declare V0509 (521)  rf=r size=64 type=hf align=32 words (r6.0)
//.declare V0510 (522)  rf=r size=64 type=w alias=V0509+0 align=32 words (r6.0)
//.declare V0512 (524)  rf=r size=8 type=uq align=32 words (r9.0)
//.declare  (525)  rf=r size=64 type=ud align=32 words (r127.0)
//.declare r0 (526)  rf=r size=64 type=ud align=32 words (r0.0)
//.declare rtmp (527)  rf=r size=64 type=ud align=32 words (r127.0)
//.declare  (528)  rf=r size=32 type=ud align=2 words (r2.0)

// .inputs
// +----------+----------+--------+----------+------------------+
// | id       | type     |  bytes | at       | from             |
// +----------+----------+--------+----------+------------------+
// | V0034    | :uq      |    0x8 | r1       | inline+0x0       |
// | V0035    | :uq      |    0x8 | r1+0x8   | inline+0x8       |
// | V0036    | :uq      |    0x8 | r1+0x10  | inline+0x10      |
// | V0037    | :d       |    0x4 | r1+0x18  | inline+0x18      |
// | V0041    | :uq      |    0x8 | r2       | cti+0x20         |
// +----------+----------+--------+----------+------------------+


// B000: Preds:{},  Succs:{B001}
cross_thread_prolog:
(W)     and (1|M0)               r127.0<1>:ud  r0.0<0;1,0>:ud    0xFFFFFFC0:ud                       //  ALU pipe: int; 
(W)     add (1|M0)               r127.0<1>:ud  r127.0<0;1,0>:ud  0x0:ud              {I@1}           //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: int; 

// File: /home/a/gemm_xmx.cl

// Line 26:  }
(W)     load.ugm.d32x8t.a32.ca.cc (1|M0)  r2:1  bti[255][r127:1]   {A@1,$0} // ex_desc:0xFF000000; desc:0x6219C500 // 
// B001: Preds:{B000},  Succs:{B002, B003}
// _main:
(W)     mov (16|M0)              r35.0<1>:ud   r0.0<1;1,0>:ud                                        //  ALU pipe: int; $1
(W)     or (1|M0)                cr0.0<1>:ud   cr0.0<0;1,0>:ud   0x400004C0:ud              {A@1}    // $1

// Line 7:  const int row = get_group_id(1) * 128 + get_sub_group_id() / 4 * 32;
(W)     mov (1|M0)               r1.32<2>:b    r35.8<0;1,0>:b                   {A@1}                //  ALU pipe: int; $7

// Line 12:  for (int k = 0; k < n; k += 16) {
(W)     cmp (16|M0)   (gt)f0.1   null<1>:d     r1.6<0;1,0>:d     0:w                                 //  ALU pipe: int; $23

// Line 7:  const int row = get_group_id(1) * 128 + get_sub_group_id() / 4 * 32;
(W)     mov (1|M0)               r1.17<1>:w    r1.32<0;1,0>:b                   {I@2}                //  ALU pipe: int; $8
(W)     mov (1|M0)               r2.0<1>:w     r1.32<0;1,0>:ub                  {$0.dst}             //  ALU pipe: int; $9

// Line 8:  const int col = get_group_id(0) * 128 + get_sub_group_id() % 4 * 32;
(W)     shl (1|M0)               r7.2<1>:w     r1.17<0;1,0>:w    5:w               {I@2}             //  ALU pipe: int; $17

// Line 7:  const int row = get_group_id(1) * 128 + get_sub_group_id() / 4 * 32;
(W)     shr (1|M0)               r3.0<1>:uw    r2.0<0;1,0>:uw    2:w               {I@2}             //  ALU pipe: int; $10

// Line 8:  const int col = get_group_id(0) * 128 + get_sub_group_id() % 4 * 32;
(W)     and (1|M0)               r8.0<1>:w     r7.2<0;1,0>:w     96:w               {I@2}            //  ALU pipe: int; $18

// Line 7:  const int row = get_group_id(1) * 128 + get_sub_group_id() / 4 * 32;
(W)     mov (1|M0)               r4.0<2>:b     r3.0<0;1,0>:w                    {I@2}                //  ALU pipe: int; $11

// Line 8:  const int col = get_group_id(0) * 128 + get_sub_group_id() % 4 * 32;
(W)     mov (1|M0)               r9.0<2>:b     r8.0<0;1,0>:w                    {I@2}                //  ALU pipe: int; $19

// Line 7:  const int row = get_group_id(1) * 128 + get_sub_group_id() / 4 * 32;
(W)     mov (1|M0)               r5.0<1>:d     r4.0<0;1,0>:ub                   {I@2}                //  ALU pipe: int; $12
(W)     shl (1|M0)               r1.7<1>:d     r35.6<0;1,0>:d    7:w                                 //  ALU pipe: int; $6

// Line 8:  const int col = get_group_id(0) * 128 + get_sub_group_id() % 4 * 32;
(W)     shl (1|M0)               r7.0<1>:d     r35.1<0;1,0>:d    7:w               {Compacted}       //  ALU pipe: int; $16
(W)     mov (1|M0)               r10.0<1>:d    r9.0<0;1,0>:ub                   {I@4}                //  ALU pipe: int; $20

// Line 7:  const int row = get_group_id(1) * 128 + get_sub_group_id() / 4 * 32;
(W)     shl (1|M0)               r6.0<1>:d     r5.0<0;1,0>:d     5:w               {Compacted,I@4}   //  ALU pipe: int; $13

// Line 8:  const int col = get_group_id(0) * 128 + get_sub_group_id() % 4 * 32;
(W)     or (1|M0)                r36.0<1>:d    r7.0<0;1,0>:d     r10.0<0;1,0>:d   {I@2}              //  ALU pipe: int; $21

// Line 7:  const int row = get_group_id(1) * 128 + get_sub_group_id() / 4 * 32;
(W)     add (1|M0)               r126.0<1>:d   r1.7<0;1,0>:d     r6.0<0;1,0>:d    {I@2}              //  ALU pipe: int; $14

// Line 12:  for (int k = 0; k < n; k += 16) {
(W&f0.1) jmpi                                _0_007                                                  //  ALU pipe: int; $24
// B002: Preds:{B001},  Succs:{B005}
_0_008:
        mov (16|M0)              r38.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $26
        mov (16|M0)              r39.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $27
        mov (16|M0)              r40.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $28
        mov (16|M0)              r41.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $29
        mov (16|M0)              r42.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $30
        mov (16|M0)              r43.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $31
        mov (16|M0)              r44.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $32
        mov (16|M0)              r45.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $33
        mov (16|M0)              r46.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $34
        mov (16|M0)              r47.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $35
        mov (16|M0)              r48.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $36
        mov (16|M0)              r49.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $37
        mov (16|M0)              r50.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $38
        mov (16|M0)              r51.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $39
        mov (16|M0)              r52.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $40
        mov (16|M0)              r53.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $41
        mov (16|M0)              r54.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $42
        mov (16|M0)              r55.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $43
        mov (16|M0)              r56.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $44
        mov (16|M0)              r57.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $45
        mov (16|M0)              r58.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $46
        mov (16|M0)              r59.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $47
        mov (16|M0)              r60.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $48
        mov (16|M0)              r61.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $49
        mov (16|M0)              r62.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $50
        mov (16|M0)              r63.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $51
        mov (16|M0)              r64.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $52
        mov (16|M0)              r65.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $53
        mov (16|M0)              r66.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $54
        mov (16|M0)              r67.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $55
        mov (16|M0)              r68.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $56
        mov (16|M0)              r69.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $57
        mov (16|M0)              r70.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $58
        mov (16|M0)              r71.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $59
        mov (16|M0)              r72.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $60
        mov (16|M0)              r73.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $61
        mov (16|M0)              r74.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $62
        mov (16|M0)              r75.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $63
        mov (16|M0)              r76.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $64
        mov (16|M0)              r77.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $65
        mov (16|M0)              r78.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $66
        mov (16|M0)              r79.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $67
        mov (16|M0)              r80.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $68
        mov (16|M0)              r81.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $69
        mov (16|M0)              r82.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $70
        mov (16|M0)              r83.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $71
        mov (16|M0)              r84.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $72
        mov (16|M0)              r85.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $73
        mov (16|M0)              r86.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $74
        mov (16|M0)              r87.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $75
        mov (16|M0)              r88.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $76
        mov (16|M0)              r89.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $77
        mov (16|M0)              r90.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $78
        mov (16|M0)              r91.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $79
        mov (16|M0)              r92.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $80
        mov (16|M0)              r93.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $81
        mov (16|M0)              r94.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $82
        mov (16|M0)              r95.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $83
        mov (16|M0)              r96.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $84
        mov (16|M0)              r97.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $85
        mov (16|M0)              r98.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $86
        mov (16|M0)              r99.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $87
        mov (16|M0)              r100.0<1>:f   0x0:f                               {Compacted}       //  ALU pipe: float; $88
        mov (16|M0)              r101.0<1>:f   0x0:f                               {Compacted}       //  ALU pipe: float; $89
(W)     jmpi                                 _0_009                                                  // $90
// B003: Preds:{B001},  Succs:{B004}
_0_007:

// Line 9:  const int pitch = n * sizeof(half);
(W)     shl (1|M0)               r1.7<1>:d     r1.6<0;1,0>:d     1:w                                 //  ALU pipe: int; $93
(W)     add (1|M0)               r125.3<1>:d   r1.6<0;1,0>:d     -1:w                                //  ALU pipe: int; $95
(W)     add (1|M0)               r125.2<1>:d   r1.7<0;1,0>:d     -1:w               {I@2}            //  ALU pipe: int; $94

// Line 12:  for (int k = 0; k < n; k += 16) {
        mov (16|M0)              r94.0<1>:ud   0x0:ud                              {Compacted,F@7}   //  ALU pipe: int; $111
        mov (16|M0)              r95.0<1>:ud   0x0:ud                              {Compacted,F@7}   //  ALU pipe: int; $112
        mov (16|M0)              r96.0<1>:ud   0x0:ud                              {Compacted,F@6}   //  ALU pipe: int; $113
        mov (16|M0)              r97.0<1>:ud   0x0:ud                              {Compacted,F@5}   //  ALU pipe: int; $114
        mov (16|M0)              r98.0<1>:ud   0x0:ud                              {Compacted,F@4}   //  ALU pipe: int; $115
        mov (16|M0)              r99.0<1>:ud   0x0:ud                              {Compacted,F@3}   //  ALU pipe: int; $116
        mov (16|M0)              r100.0<1>:ud  0x0:ud                              {Compacted,F@2}   //  ALU pipe: int; $117
        mov (16|M0)              r101.0<1>:ud  0x0:ud                              {Compacted,F@1}   //  ALU pipe: int; $118
        mov (16|M0)              r38.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $119
        mov (16|M0)              r39.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $120
        mov (16|M0)              r40.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $121
        mov (16|M0)              r41.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $122
        mov (16|M0)              r42.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $123
        mov (16|M0)              r43.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $124
        mov (16|M0)              r44.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $125
        mov (16|M0)              r45.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $126
        mov (16|M0)              r54.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $127
        mov (16|M0)              r55.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $128
        mov (16|M0)              r56.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $129
        mov (16|M0)              r57.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $130
        mov (16|M0)              r58.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $131
        mov (16|M0)              r59.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $132
        mov (16|M0)              r60.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $133
        mov (16|M0)              r61.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $134
        mov (16|M0)              r70.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $135
        mov (16|M0)              r71.0<1>:ud   0x0:ud                              {Compacted}       //  ALU pipe: int; $136
        mov (16|M0)              r72.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $137
        mov (16|M0)              r73.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $138
        mov (16|M0)              r74.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $139
        mov (16|M0)              r75.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $140
        mov (16|M0)              r76.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $141
        mov (16|M0)              r77.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $142
        mov (16|M0)              r86.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $143
        mov (16|M0)              r87.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $144
        mov (16|M0)              r88.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $145
        mov (16|M0)              r89.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $146
        mov (16|M0)              r90.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $147
        mov (16|M0)              r91.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $148
        mov (16|M0)              r92.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $149
        mov (16|M0)              r93.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $150
        mov (16|M0)              r46.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $151
        mov (16|M0)              r47.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $152
        mov (16|M0)              r48.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $153
        mov (16|M0)              r49.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $154
        mov (16|M0)              r50.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $155
        mov (16|M0)              r51.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $156
        mov (16|M0)              r52.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $157
        mov (16|M0)              r53.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $158
        mov (16|M0)              r62.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $159
        mov (16|M0)              r63.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $160
        mov (16|M0)              r64.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $161
        mov (16|M0)              r65.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $162
        mov (16|M0)              r66.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $163
        mov (16|M0)              r67.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $164
        mov (16|M0)              r68.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $165
        mov (16|M0)              r69.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $166
        mov (16|M0)              r78.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $167
        mov (16|M0)              r79.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $168
        mov (16|M0)              r80.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $169
        mov (16|M0)              r81.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $170
        mov (16|M0)              r82.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $171
        mov (16|M0)              r83.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $172
        mov (16|M0)              r84.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $173
        mov (16|M0)              r85.0<1>:f    0x0:f                               {Compacted}       //  ALU pipe: float; $174

// Line 9:  const int pitch = n * sizeof(half);
(W)     mov (1|M0)               r125.0<1>:q   r1.0<0;1,0>:q                                         //  ALU pipe: int; $96
(W)     mov (1|M0)               r125.5<1>:d   0:w                                                   //  ALU pipe: int; $100
(W)     mov (1|M0)               r125.6<1>:d   r126.0<0;1,0>:d                                       //  ALU pipe: int; $101
(W)     mov (1|M0)               r125.7<1>:d   7951:w                                                //  ALU pipe: int; $102
(W)     mov (1|M0)               r37.0<1>:q    r1.1<0;1,0>:q                                         //  ALU pipe: int; $103
(W)     mov (1|M0)               r37.5<1>:d    r36.0<0;1,0>:d                                        //  ALU pipe: int; $107
(W)     mov (1|M0)               r37.6<1>:d    0:w                                                   //  ALU pipe: int; $108
(W)     mov (1|M0)               r37.7<1>:d    69391:d                                               //  ALU pipe: int; $109

// Line 12:  for (int k = 0; k < n; k += 16) {
(W)     mov (1|M0)               r126.1<1>:d   0:w                                                   //  ALU pipe: int; $175

// Line 9:  const int pitch = n * sizeof(half);
(W)     mov (1|M0)               r125.4<1>:d   r125.2<0;1,0>:d                                       //  ALU pipe: int; $99
(W)     mov (2|M0)               r37.2<1>:d    r125.2<1;1,0>:d                                       //  ALU pipe: int; $104
(W)     mov (1|M0)               r37.4<1>:d    r125.2<0;1,0>:d                                       //  ALU pipe: int; $106
// B004: Preds:{B004, B003},  Succs:{B005, B004}
_0_010:

// Line 12:  for (int k = 0; k < n; k += 16) {
(W)     mov (1|M0)               r125.5<1>:d   r126.1<0;1,0>:d                  {I@4}                //  ALU pipe: int; $177

// Line 19:  sum[i][j] = intel_sub_group_f16_f16_matrix_mad_k16(left[i], right[j], sum[i][j]);
(W)     mov (1|M0)               r37.6<1>:d    r126.1<0;1,0>:d                                       //  ALU pipe: int; $181

// Line 15:  intel_sub_group_2d_block_read_16b_32r16x1c(a, pitch, n, pitch, (int2)(k, row), (ushort *)left);
        sync.nop                             null                             {$1.src}               // $179
        load_block2d.ugm.d16.a64 (1|M0)  r3:16   [r125:1]           {I@2,$2} // ex_desc:0x0; desc:0x3000203 // $179

// Line 16:  intel_sub_group_2d_block_read_transform_16b_16r16x2c(b, pitch, n, pitch, (int2)(col, k), (uint *)right);
        load_block2d.ugm.d16v.a64 (1|M0)  r19:16 [r37:1]            {I@1,$3} // ex_desc:0x0; desc:0x3000283 // $183

// Line 12:  for (int k = 0; k < n; k += 16) {
(W)     add (1|M0)               r126.1<1>:d   r126.1<0;1,0>:d   16:w                                //  ALU pipe: int; $194
(W)     cmp (16|M0)   (lt)f0.0   null<1>:d     r126.1<0;1,0>:d   r1.6<0;1,0>:d    {I@1}              //  ALU pipe: int; $195

// Line 19:  sum[i][j] = intel_sub_group_f16_f16_matrix_mad_k16(left[i], right[j], sum[i][j]);
        sync.nop                             null                             {Compacted,F@1}        // $185
        sync.allwr                           ($1,$3)                                                 // $185
        dpas.8x8 (16|M0)         r78:f         r78:f             r19:hf            r3.0:hf          {Atomic,Compacted,$2.dst} // $185 R{} IR{}{E:7,O:1,O:1,},  R{} IR{}{O:7,E:10,E:2,},  {BC=1}
        dpas.8x8 (16|M0)         r62:f         r62:f             r19:hf            r7.0:hf          {Atomic,Compacted} // $186
        dpas.8x8 (16|M0)         r46:f         r46:f             r19:hf            r11.0:hf         {Atomic,Compacted} // $187
        dpas.8x8 (16|M0)         r86:f         r86:f             r19:hf            r15.0:hf         {Atomic,Compacted} // $188
        dpas.8x8 (16|M0)         r70:f         r70:f             r27:hf            r3.0:hf          {Atomic,Compacted} // $189
        dpas.8x8 (16|M0)         r54:f         r54:f             r27:hf            r7.0:hf          {Atomic,Compacted} // $190
        dpas.8x8 (16|M0)         r38:f         r38:f             r27:hf            r11.0:hf         {Atomic,Compacted} // $191 R{} IR{}{E:3,O:5,O:5,},  R{} IR{}{O:3,E:14,E:6,},  {BC=1}
        dpas.8x8 (16|M0)         r94:f         r94:f             r27:hf            r15.0:hf         {Compacted,$1} // $192

// Line 12:  for (int k = 0; k < n; k += 16) {
(W&f0.0) jmpi                                _0_010                                                  //  ALU pipe: int; $196
// B005: Preds:{B004, B002},  Succs:{}
_0_009:

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     or (1|M0)                r7.0<1>:d     r126.0<0;1,0>:d   1:w               {Compacted,$1.src} //  ALU pipe: int; $221
(W)     mul (1|M0)               acc0.0<1>:d   r126.0<0;1,0>:d   r1.12<0;1,0>:uw                     //  ALU pipe: int; $204
(W)     shl (1|M0)               r1.4<1>:q     r36.0<0;1,0>:d    1:w                                 //  ALU pipe: int; $206
(W)     macl (1|M0)              r3.0<1>:d     r126.0<0;1,0>:d   r1.6<0;1,0>:d    {Compacted}        //  ALU pipe: int; $206
(W)     mul (1|M0)               acc0.0<1>:d   r7.0<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $222
(W)     macl (1|M0)              r8.0<1>:d     r7.0<0;1,0>:d     r1.6<0;1,0>:d    {Compacted}        //  ALU pipe: int; $224
(W)     add (1|M0)               r3.1<1>:q     r1.4<0;1,0>:q     r1.2<0;1,0>:q    {I@4}              //  ALU pipe: int; $207
(W)     shl (1|M0)               r4.0<1>:q     r3.0<0;1,0>:d     1:w               {I@4}             //  ALU pipe: int; $209
(W)     or (1|M0)                r1.7<1>:d     r126.0<0;1,0>:d   2:w                                 //  ALU pipe: int; $236
(W)     shl (1|M0)               r9.0<1>:q     r8.0<0;1,0>:d     1:w               {I@4}             //  ALU pipe: int; $224

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r2.0<1>:hf    r78.0<1;1,0>:f                   {$1.dst}             //  ALU pipe: float; $201
        mov (16|M0)              r2.16<1>:hf   r70.0<1;1,0>:f                                        //  ALU pipe: float; $202

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     or (1|M0)                r7.0<1>:d     r126.0<0;1,0>:d   3:w               {Compacted}       //  ALU pipe: int; $251
(W)     add (1|M0)               r5.0<1>:q     r3.1<0;1,0>:q     r4.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $210

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r6.0<1>:hf    r79.0<1;1,0>:f                                        //  ALU pipe: float; $218
        mov (16|M0)              r6.16<1>:hf   r71.0<1;1,0>:f                                        //  ALU pipe: float; $219

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     mul (1|M0)               acc0.0<1>:d   r1.7<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $237
(W)     add (1|M0)               r10.0<1>:q    r3.1<0;1,0>:q     r9.0<0;1,0>:q    {I@4}              //  ALU pipe: int; $225
(W)     store.ugm.d64x8t.a64 (1|M0)  [r5:1]     r2:1               {A@3,$4} // ex_desc:0x0; desc:0x200C784 // $214
(W)     macl (1|M0)              r2.0<1>:d     r1.7<0;1,0>:d     r1.6<0;1,0>:d    {$4.src}           //  ALU pipe: int; $239
(W)     mul (1|M0)               acc0.0<1>:d   r7.0<0;1,0>:d     r1.12<0;1,0>:uw                     //  ALU pipe: int; $252
(W)     store.ugm.d64x8t.a64 (1|M0)  [r10:1]    r6:1               {A@1,$5} // ex_desc:0x0; desc:0x200C784 // $229
(W)     macl (1|M0)              r6.0<1>:d     r7.0<0;1,0>:d     r1.6<0;1,0>:d    {$5.src}           //  ALU pipe: int; $254
(W)     or (1|M0)                r1.7<1>:d     r126.0<0;1,0>:d   4:w                                 //  ALU pipe: int; $266
(W)     shl (1|M0)               r3.0<1>:q     r2.0<0;1,0>:d     1:w               {I@4}             //  ALU pipe: int; $239
(W)     shl (1|M0)               r8.0<1>:q     r6.0<0;1,0>:d     1:w               {I@3}             //  ALU pipe: int; $254
(W)     or (1|M0)                r6.0<1>:d     r126.0<0;1,0>:d   5:w                                 //  ALU pipe: int; $281

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r11.0<1>:hf   r80.0<1;1,0>:f                                        //  ALU pipe: float; $233
        mov (16|M0)              r11.16<1>:hf  r72.0<1;1,0>:f                                        //  ALU pipe: float; $234
        mov (16|M0)              r5.16<1>:hf   r73.0<1;1,0>:f                                        //  ALU pipe: float; $249
        mov (16|M0)              r5.0<1>:hf    r81.0<1;1,0>:f                                        //  ALU pipe: float; $248

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     mul (1|M0)               acc0.0<1>:d   r1.7<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $267
(W)     add (1|M0)               r4.0<1>:q     r3.1<0;1,0>:q     r3.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $240
(W)     add (1|M0)               r9.0<1>:q     r3.1<0;1,0>:q     r8.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $255
(W)     macl (1|M0)              r2.0<1>:d     r1.7<0;1,0>:d     r1.6<0;1,0>:d                       //  ALU pipe: int; $269
(W)     mul (1|M0)               acc0.0<1>:d   r6.0<0;1,0>:d     r1.12<0;1,0>:uw  {I@5}              //  ALU pipe: int; $282
(W)     store.ugm.d64x8t.a64 (1|M0)  [r4:1]     r11:1              {A@3,$6} // ex_desc:0x0; desc:0x200C784 // $244
(W)     store.ugm.d64x8t.a64 (1|M0)  [r9:1]     r5:1               {A@1,$7} // ex_desc:0x0; desc:0x200C784 // $259
(W)     macl (1|M0)              r5.0<1>:d     r6.0<0;1,0>:d     r1.6<0;1,0>:d    {$7.src}           //  ALU pipe: int; $284
(W)     or (1|M0)                r1.7<1>:d     r126.0<0;1,0>:d   6:w                                 //  ALU pipe: int; $296
(W)     shl (1|M0)               r3.0<1>:q     r2.0<0;1,0>:d     1:w               {I@4}             //  ALU pipe: int; $269
(W)     shl (1|M0)               r8.0<1>:q     r5.0<0;1,0>:d     1:w               {I@3}             //  ALU pipe: int; $284
(W)     or (1|M0)                r5.0<1>:d     r126.0<0;1,0>:d   7:w                                 //  ALU pipe: int; $311

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r10.16<1>:hf  r74.0<1;1,0>:f                                        //  ALU pipe: float; $264
        mov (16|M0)              r7.16<1>:hf   r75.0<1;1,0>:f                                        //  ALU pipe: float; $279
        mov (16|M0)              r10.0<1>:hf   r82.0<1;1,0>:f                                        //  ALU pipe: float; $263
        mov (16|M0)              r7.0<1>:hf    r83.0<1;1,0>:f                                        //  ALU pipe: float; $278

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     mul (1|M0)               acc0.0<1>:d   r1.7<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $297
(W)     add (1|M0)               r4.0<1>:q     r3.1<0;1,0>:q     r3.0<0;1,0>:q    {Compacted,@4,$6.src} //  ALU pipe: int; $270
(W)     add (1|M0)               r9.0<1>:q     r3.1<0;1,0>:q     r8.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $285
(W)     macl (1|M0)              r2.0<1>:d     r1.7<0;1,0>:d     r1.6<0;1,0>:d                       //  ALU pipe: int; $299
(W)     mul (1|M0)               acc0.0<1>:d   r5.0<0;1,0>:d     r1.12<0;1,0>:uw  {I@5}              //  ALU pipe: int; $312
(W)     store.ugm.d64x8t.a64 (1|M0)  [r4:1]     r10:1              {A@2,$8} // ex_desc:0x0; desc:0x200C784 // $274
(W)     store.ugm.d64x8t.a64 (1|M0)  [r9:1]     r7:1               {A@1,$9} // ex_desc:0x0; desc:0x200C784 // $289
(W)     macl (1|M0)              r7.0<1>:d     r5.0<0;1,0>:d     r1.6<0;1,0>:d    {Compacted,$9.src} //  ALU pipe: int; $314
(W)     or (1|M0)                r1.7<1>:d     r126.0<0;1,0>:d   8:w                                 //  ALU pipe: int; $320
(W)     shl (1|M0)               r3.0<1>:q     r2.0<0;1,0>:d     1:w               {I@4}             //  ALU pipe: int; $299
(W)     shl (1|M0)               r8.0<1>:q     r7.0<0;1,0>:d     1:w               {I@3}             //  ALU pipe: int; $314
(W)     or (1|M0)                r7.0<1>:d     r126.0<0;1,0>:d   9:w               {Compacted}       //  ALU pipe: int; $341

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r6.16<1>:hf   r77.0<1;1,0>:f                                        //  ALU pipe: float; $309
        mov (16|M0)              r11.0<1>:hf   r84.0<1;1,0>:f                                        //  ALU pipe: float; $293
        mov (16|M0)              r11.16<1>:hf  r76.0<1;1,0>:f                                        //  ALU pipe: float; $294
        mov (16|M0)              r6.0<1>:hf    r85.0<1;1,0>:f                                        //  ALU pipe: float; $308

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     mul (1|M0)               acc0.0<1>:d   r1.7<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $327
(W)     add (1|M0)               r4.0<1>:q     r3.1<0;1,0>:q     r3.0<0;1,0>:q    {Compacted,@4,$8.src} //  ALU pipe: int; $300
(W)     add (1|M0)               r9.0<1>:q     r3.1<0;1,0>:q     r8.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $315
(W)     macl (1|M0)              r3.0<1>:d     r1.7<0;1,0>:d     r1.6<0;1,0>:d                       //  ALU pipe: int; $329
(W)     mul (1|M0)               acc0.0<1>:d   r7.0<0;1,0>:d     r1.12<0;1,0>:uw  {I@5}              //  ALU pipe: int; $342
(W)     store.ugm.d64x8t.a64 (1|M0)  [r4:1]     r11:1              {A@2,$10} // ex_desc:0x0; desc:0x200C784 // $304
(W)     store.ugm.d64x8t.a64 (1|M0)  [r9:1]     r6:1               {A@1,$11} // ex_desc:0x0; desc:0x200C784 // $319
(W)     macl (1|M0)              r6.0<1>:d     r7.0<0;1,0>:d     r1.6<0;1,0>:d    {$11.src}          //  ALU pipe: int; $344
(W)     shl (1|M0)               r4.0<1>:q     r3.0<0;1,0>:d     1:w               {@3,$10.src}      //  ALU pipe: int; $329
(W)     or (1|M0)                r1.7<1>:d     r126.0<0;1,0>:d   10:w                                //  ALU pipe: int; $356
(W)     shl (1|M0)               r8.0<1>:q     r6.0<0;1,0>:d     1:w               {I@3}             //  ALU pipe: int; $344

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r2.16<1>:hf   r54.0<1;1,0>:f                                        //  ALU pipe: float; $325
        mov (16|M0)              r2.0<1>:hf    r62.0<1;1,0>:f                                        //  ALU pipe: float; $324

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     add (1|M0)               r10.0<1>:q    r3.1<0;1,0>:q     r4.0<0;1,0>:q    {Compacted,I@3}    //  ALU pipe: int; $330
(W)     or (1|M0)                r6.0<1>:d     r126.0<0;1,0>:d   11:w               {Compacted}      //  ALU pipe: int; $371

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r5.16<1>:hf   r55.0<1;1,0>:f                                        //  ALU pipe: float; $339
        mov (16|M0)              r5.0<1>:hf    r63.0<1;1,0>:f                                        //  ALU pipe: float; $338

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     mul (1|M0)               acc0.0<1>:d   r1.7<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $357
(W)     add (1|M0)               r9.0<1>:q     r3.1<0;1,0>:q     r8.0<0;1,0>:q    {I@4}              //  ALU pipe: int; $345
(W)     store.ugm.d64x8t.a64 (1|M0)  [r10:1]    r2:1               {A@3,$12} // ex_desc:0x0; desc:0x200C784 // $334
(W)     macl (1|M0)              r2.0<1>:d     r1.7<0;1,0>:d     r1.6<0;1,0>:d    {$12.src}          //  ALU pipe: int; $359
(W)     mul (1|M0)               acc0.0<1>:d   r6.0<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $372
(W)     store.ugm.d64x8t.a64 (1|M0)  [r9:1]     r5:1               {A@1,$13} // ex_desc:0x0; desc:0x200C784 // $349
(W)     macl (1|M0)              r5.0<1>:d     r6.0<0;1,0>:d     r1.6<0;1,0>:d    {$13.src}          //  ALU pipe: int; $374
(W)     or (1|M0)                r1.7<1>:d     r126.0<0;1,0>:d   12:w                                //  ALU pipe: int; $386
(W)     shl (1|M0)               r3.0<1>:q     r2.0<0;1,0>:d     1:w               {I@4}             //  ALU pipe: int; $359
(W)     shl (1|M0)               r8.0<1>:q     r5.0<0;1,0>:d     1:w               {I@3}             //  ALU pipe: int; $374
(W)     or (1|M0)                r5.0<1>:d     r126.0<0;1,0>:d   13:w                                //  ALU pipe: int; $401

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r7.16<1>:hf   r57.0<1;1,0>:f                                        //  ALU pipe: float; $369
        mov (16|M0)              r11.0<1>:hf   r64.0<1;1,0>:f                                        //  ALU pipe: float; $353
        mov (16|M0)              r11.16<1>:hf  r56.0<1;1,0>:f                                        //  ALU pipe: float; $354
        mov (16|M0)              r7.0<1>:hf    r65.0<1;1,0>:f                                        //  ALU pipe: float; $368

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     mul (1|M0)               acc0.0<1>:d   r1.7<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $387
(W)     add (1|M0)               r4.0<1>:q     r3.1<0;1,0>:q     r3.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $360
(W)     add (1|M0)               r9.0<1>:q     r3.1<0;1,0>:q     r8.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $375
(W)     macl (1|M0)              r2.0<1>:d     r1.7<0;1,0>:d     r1.6<0;1,0>:d                       //  ALU pipe: int; $389
(W)     mul (1|M0)               acc0.0<1>:d   r5.0<0;1,0>:d     r1.12<0;1,0>:uw  {I@5}              //  ALU pipe: int; $402
(W)     store.ugm.d64x8t.a64 (1|M0)  [r4:1]     r11:1              {A@2,$14} // ex_desc:0x0; desc:0x200C784 // $364
(W)     store.ugm.d64x8t.a64 (1|M0)  [r9:1]     r7:1               {A@1,$15} // ex_desc:0x0; desc:0x200C784 // $379
(W)     macl (1|M0)              r7.0<1>:d     r5.0<0;1,0>:d     r1.6<0;1,0>:d    {Compacted,$15.src} //  ALU pipe: int; $404
(W)     or (1|M0)                r1.7<1>:d     r126.0<0;1,0>:d   14:w                                //  ALU pipe: int; $416
(W)     shl (1|M0)               r3.0<1>:q     r2.0<0;1,0>:d     1:w               {I@4}             //  ALU pipe: int; $389
(W)     shl (1|M0)               r8.0<1>:q     r7.0<0;1,0>:d     1:w               {I@3}             //  ALU pipe: int; $404
(W)     or (1|M0)                r7.0<1>:d     r126.0<0;1,0>:d   15:w               {Compacted}      //  ALU pipe: int; $431

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r10.16<1>:hf  r58.0<1;1,0>:f                                        //  ALU pipe: float; $384
        mov (16|M0)              r6.16<1>:hf   r59.0<1;1,0>:f                                        //  ALU pipe: float; $399
        mov (16|M0)              r10.0<1>:hf   r66.0<1;1,0>:f                                        //  ALU pipe: float; $383
        mov (16|M0)              r6.0<1>:hf    r67.0<1;1,0>:f                                        //  ALU pipe: float; $398

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     mul (1|M0)               acc0.0<1>:d   r1.7<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $417
(W)     add (1|M0)               r4.0<1>:q     r3.1<0;1,0>:q     r3.0<0;1,0>:q    {Compacted,@4,$14.src} //  ALU pipe: int; $390
(W)     add (1|M0)               r9.0<1>:q     r3.1<0;1,0>:q     r8.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $405
(W)     macl (1|M0)              r2.0<1>:d     r1.7<0;1,0>:d     r1.6<0;1,0>:d                       //  ALU pipe: int; $419
(W)     mul (1|M0)               acc0.0<1>:d   r7.0<0;1,0>:d     r1.12<0;1,0>:uw  {I@5}              //  ALU pipe: int; $432
(W)     store.ugm.d64x8t.a64 (1|M0)  [r4:1]     r10:1              {A@2,$0} // ex_desc:0x0; desc:0x200C784 // $394
(W)     store.ugm.d64x8t.a64 (1|M0)  [r9:1]     r6:1               {A@1,$1} // ex_desc:0x0; desc:0x200C784 // $409
(W)     macl (1|M0)              r6.0<1>:d     r7.0<0;1,0>:d     r1.6<0;1,0>:d    {$1.src}           //  ALU pipe: int; $434
(W)     or (1|M0)                r1.7<1>:d     r126.0<0;1,0>:d   16:w                                //  ALU pipe: int; $440
(W)     shl (1|M0)               r3.0<1>:q     r2.0<0;1,0>:d     1:w               {I@4}             //  ALU pipe: int; $419
(W)     shl (1|M0)               r8.0<1>:q     r6.0<0;1,0>:d     1:w               {I@3}             //  ALU pipe: int; $434
(W)     or (1|M0)                r6.0<1>:d     r126.0<0;1,0>:d   17:w                                //  ALU pipe: int; $461

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r5.16<1>:hf   r61.0<1;1,0>:f                                        //  ALU pipe: float; $429
        mov (16|M0)              r11.0<1>:hf   r68.0<1;1,0>:f                                        //  ALU pipe: float; $413
        mov (16|M0)              r11.16<1>:hf  r60.0<1;1,0>:f                                        //  ALU pipe: float; $414
        mov (16|M0)              r5.0<1>:hf    r69.0<1;1,0>:f                                        //  ALU pipe: float; $428

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     mul (1|M0)               acc0.0<1>:d   r1.7<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $447
(W)     add (1|M0)               r4.0<1>:q     r3.1<0;1,0>:q     r3.0<0;1,0>:q    {Compacted,@4,$0.src} //  ALU pipe: int; $420
(W)     add (1|M0)               r9.0<1>:q     r3.1<0;1,0>:q     r8.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $435
(W)     macl (1|M0)              r3.0<1>:d     r1.7<0;1,0>:d     r1.6<0;1,0>:d                       //  ALU pipe: int; $449
(W)     mul (1|M0)               acc0.0<1>:d   r6.0<0;1,0>:d     r1.12<0;1,0>:uw  {I@5}              //  ALU pipe: int; $462
(W)     store.ugm.d64x8t.a64 (1|M0)  [r4:1]     r11:1              {A@2,$2} // ex_desc:0x0; desc:0x200C784 // $424
(W)     store.ugm.d64x8t.a64 (1|M0)  [r9:1]     r5:1               {A@1,$3} // ex_desc:0x0; desc:0x200C784 // $439
(W)     macl (1|M0)              r5.0<1>:d     r6.0<0;1,0>:d     r1.6<0;1,0>:d    {$3.src}           //  ALU pipe: int; $464
(W)     shl (1|M0)               r4.0<1>:q     r3.0<0;1,0>:d     1:w               {@3,$2.src}       //  ALU pipe: int; $449
(W)     or (1|M0)                r1.7<1>:d     r126.0<0;1,0>:d   18:w                                //  ALU pipe: int; $476
(W)     shl (1|M0)               r8.0<1>:q     r5.0<0;1,0>:d     1:w               {I@3}             //  ALU pipe: int; $464

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r2.16<1>:hf   r38.0<1;1,0>:f                                        //  ALU pipe: float; $445
        mov (16|M0)              r2.0<1>:hf    r46.0<1;1,0>:f                                        //  ALU pipe: float; $444

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     add (1|M0)               r10.0<1>:q    r3.1<0;1,0>:q     r4.0<0;1,0>:q    {Compacted,I@3}    //  ALU pipe: int; $450
(W)     or (1|M0)                r5.0<1>:d     r126.0<0;1,0>:d   19:w               {Compacted}      //  ALU pipe: int; $491

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r7.16<1>:hf   r39.0<1;1,0>:f                                        //  ALU pipe: float; $459
        mov (16|M0)              r7.0<1>:hf    r47.0<1;1,0>:f                                        //  ALU pipe: float; $458

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     mul (1|M0)               acc0.0<1>:d   r1.7<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $477
(W)     add (1|M0)               r9.0<1>:q     r3.1<0;1,0>:q     r8.0<0;1,0>:q    {I@4}              //  ALU pipe: int; $465
(W)     store.ugm.d64x8t.a64 (1|M0)  [r10:1]    r2:1               {A@3,$4} // ex_desc:0x0; desc:0x200C784 // $454
(W)     macl (1|M0)              r2.0<1>:d     r1.7<0;1,0>:d     r1.6<0;1,0>:d    {$4.src}           //  ALU pipe: int; $479
(W)     mul (1|M0)               acc0.0<1>:d   r5.0<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $492
(W)     store.ugm.d64x8t.a64 (1|M0)  [r9:1]     r7:1               {A@1,$5} // ex_desc:0x0; desc:0x200C784 // $469
(W)     macl (1|M0)              r7.0<1>:d     r5.0<0;1,0>:d     r1.6<0;1,0>:d    {Compacted,$5.src} //  ALU pipe: int; $494
(W)     or (1|M0)                r1.7<1>:d     r126.0<0;1,0>:d   20:w                                //  ALU pipe: int; $506
(W)     shl (1|M0)               r3.0<1>:q     r2.0<0;1,0>:d     1:w               {I@4}             //  ALU pipe: int; $479
(W)     shl (1|M0)               r8.0<1>:q     r7.0<0;1,0>:d     1:w               {I@3}             //  ALU pipe: int; $494
(W)     or (1|M0)                r7.0<1>:d     r126.0<0;1,0>:d   21:w               {Compacted}      //  ALU pipe: int; $521

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r6.16<1>:hf   r41.0<1;1,0>:f                                        //  ALU pipe: float; $489
        mov (16|M0)              r11.0<1>:hf   r48.0<1;1,0>:f                                        //  ALU pipe: float; $473
        mov (16|M0)              r11.16<1>:hf  r40.0<1;1,0>:f                                        //  ALU pipe: float; $474
        mov (16|M0)              r6.0<1>:hf    r49.0<1;1,0>:f                                        //  ALU pipe: float; $488

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     mul (1|M0)               acc0.0<1>:d   r1.7<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $507
(W)     add (1|M0)               r4.0<1>:q     r3.1<0;1,0>:q     r3.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $480
(W)     add (1|M0)               r9.0<1>:q     r3.1<0;1,0>:q     r8.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $495
(W)     macl (1|M0)              r2.0<1>:d     r1.7<0;1,0>:d     r1.6<0;1,0>:d                       //  ALU pipe: int; $509
(W)     mul (1|M0)               acc0.0<1>:d   r7.0<0;1,0>:d     r1.12<0;1,0>:uw  {I@5}              //  ALU pipe: int; $522
(W)     store.ugm.d64x8t.a64 (1|M0)  [r4:1]     r11:1              {A@2,$6} // ex_desc:0x0; desc:0x200C784 // $484
(W)     store.ugm.d64x8t.a64 (1|M0)  [r9:1]     r6:1               {A@1,$7} // ex_desc:0x0; desc:0x200C784 // $499
(W)     macl (1|M0)              r6.0<1>:d     r7.0<0;1,0>:d     r1.6<0;1,0>:d    {$7.src}           //  ALU pipe: int; $524
(W)     or (1|M0)                r1.7<1>:d     r126.0<0;1,0>:d   22:w                                //  ALU pipe: int; $536
(W)     shl (1|M0)               r3.0<1>:q     r2.0<0;1,0>:d     1:w               {I@4}             //  ALU pipe: int; $509
(W)     shl (1|M0)               r8.0<1>:q     r6.0<0;1,0>:d     1:w               {I@3}             //  ALU pipe: int; $524
(W)     or (1|M0)                r6.0<1>:d     r126.0<0;1,0>:d   23:w                                //  ALU pipe: int; $551

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r10.16<1>:hf  r42.0<1;1,0>:f                                        //  ALU pipe: float; $504
        mov (16|M0)              r5.16<1>:hf   r43.0<1;1,0>:f                                        //  ALU pipe: float; $519
        mov (16|M0)              r10.0<1>:hf   r50.0<1;1,0>:f                                        //  ALU pipe: float; $503
        mov (16|M0)              r5.0<1>:hf    r51.0<1;1,0>:f                                        //  ALU pipe: float; $518

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     mul (1|M0)               acc0.0<1>:d   r1.7<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $537
(W)     add (1|M0)               r4.0<1>:q     r3.1<0;1,0>:q     r3.0<0;1,0>:q    {Compacted,@4,$6.src} //  ALU pipe: int; $510
(W)     add (1|M0)               r9.0<1>:q     r3.1<0;1,0>:q     r8.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $525
(W)     macl (1|M0)              r2.0<1>:d     r1.7<0;1,0>:d     r1.6<0;1,0>:d                       //  ALU pipe: int; $539
(W)     mul (1|M0)               acc0.0<1>:d   r6.0<0;1,0>:d     r1.12<0;1,0>:uw  {I@5}              //  ALU pipe: int; $552
(W)     store.ugm.d64x8t.a64 (1|M0)  [r4:1]     r10:1              {A@2,$8} // ex_desc:0x0; desc:0x200C784 // $514
(W)     store.ugm.d64x8t.a64 (1|M0)  [r9:1]     r5:1               {A@1,$9} // ex_desc:0x0; desc:0x200C784 // $529
(W)     macl (1|M0)              r5.0<1>:d     r6.0<0;1,0>:d     r1.6<0;1,0>:d    {$9.src}           //  ALU pipe: int; $554
(W)     or (1|M0)                r1.7<1>:d     r126.0<0;1,0>:d   24:w                                //  ALU pipe: int; $560
(W)     shl (1|M0)               r3.0<1>:q     r2.0<0;1,0>:d     1:w               {I@4}             //  ALU pipe: int; $539
(W)     shl (1|M0)               r8.0<1>:q     r5.0<0;1,0>:d     1:w               {I@3}             //  ALU pipe: int; $554
(W)     or (1|M0)                r5.0<1>:d     r126.0<0;1,0>:d   25:w                                //  ALU pipe: int; $581

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r7.16<1>:hf   r45.0<1;1,0>:f                                        //  ALU pipe: float; $549
        mov (16|M0)              r11.0<1>:hf   r52.0<1;1,0>:f                                        //  ALU pipe: float; $533
        mov (16|M0)              r11.16<1>:hf  r44.0<1;1,0>:f                                        //  ALU pipe: float; $534
        mov (16|M0)              r7.0<1>:hf    r53.0<1;1,0>:f                                        //  ALU pipe: float; $548

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     mul (1|M0)               acc0.0<1>:d   r1.7<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $567
(W)     add (1|M0)               r4.0<1>:q     r3.1<0;1,0>:q     r3.0<0;1,0>:q    {Compacted,@4,$8.src} //  ALU pipe: int; $540
(W)     add (1|M0)               r9.0<1>:q     r3.1<0;1,0>:q     r8.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $555
(W)     macl (1|M0)              r3.0<1>:d     r1.7<0;1,0>:d     r1.6<0;1,0>:d                       //  ALU pipe: int; $569
(W)     mul (1|M0)               acc0.0<1>:d   r5.0<0;1,0>:d     r1.12<0;1,0>:uw  {I@5}              //  ALU pipe: int; $582
(W)     store.ugm.d64x8t.a64 (1|M0)  [r4:1]     r11:1              {A@2,$10} // ex_desc:0x0; desc:0x200C784 // $544
(W)     store.ugm.d64x8t.a64 (1|M0)  [r9:1]     r7:1               {A@1,$11} // ex_desc:0x0; desc:0x200C784 // $559
(W)     macl (1|M0)              r7.0<1>:d     r5.0<0;1,0>:d     r1.6<0;1,0>:d    {$11.src}          //  ALU pipe: int; $584
(W)     shl (1|M0)               r4.0<1>:q     r3.0<0;1,0>:d     1:w               {@3,$10.src}      //  ALU pipe: int; $569
(W)     or (1|M0)                r1.7<1>:d     r126.0<0;1,0>:d   26:w                                //  ALU pipe: int; $596
(W)     shl (1|M0)               r8.0<1>:q     r7.0<0;1,0>:d     1:w               {I@3}             //  ALU pipe: int; $584

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r2.16<1>:hf   r94.0<1;1,0>:f                                        //  ALU pipe: float; $565
        mov (16|M0)              r2.0<1>:hf    r86.0<1;1,0>:f                                        //  ALU pipe: float; $564

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     add (1|M0)               r10.0<1>:q    r3.1<0;1,0>:q     r4.0<0;1,0>:q    {Compacted,I@3}    //  ALU pipe: int; $570
(W)     or (1|M0)                r7.0<1>:d     r126.0<0;1,0>:d   27:w               {Compacted}      //  ALU pipe: int; $611

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r6.16<1>:hf   r95.0<1;1,0>:f                                        //  ALU pipe: float; $579
        mov (16|M0)              r6.0<1>:hf    r87.0<1;1,0>:f                                        //  ALU pipe: float; $578

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     mul (1|M0)               acc0.0<1>:d   r1.7<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $597
(W)     add (1|M0)               r9.0<1>:q     r3.1<0;1,0>:q     r8.0<0;1,0>:q    {I@4}              //  ALU pipe: int; $585
(W)     store.ugm.d64x8t.a64 (1|M0)  [r10:1]    r2:1               {A@3,$12} // ex_desc:0x0; desc:0x200C784 // $574
(W)     macl (1|M0)              r2.0<1>:d     r1.7<0;1,0>:d     r1.6<0;1,0>:d    {$12.src}          //  ALU pipe: int; $599
(W)     mul (1|M0)               acc0.0<1>:d   r7.0<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $612
(W)     store.ugm.d64x8t.a64 (1|M0)  [r9:1]     r6:1               {A@1,$13} // ex_desc:0x0; desc:0x200C784 // $589
(W)     macl (1|M0)              r6.0<1>:d     r7.0<0;1,0>:d     r1.6<0;1,0>:d    {$13.src}          //  ALU pipe: int; $614
(W)     or (1|M0)                r1.7<1>:d     r126.0<0;1,0>:d   28:w                                //  ALU pipe: int; $626
(W)     shl (1|M0)               r3.0<1>:q     r2.0<0;1,0>:d     1:w               {I@4}             //  ALU pipe: int; $599
(W)     shl (1|M0)               r8.0<1>:q     r6.0<0;1,0>:d     1:w               {I@3}             //  ALU pipe: int; $614
(W)     or (1|M0)                r6.0<1>:d     r126.0<0;1,0>:d   29:w                                //  ALU pipe: int; $641

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r5.16<1>:hf   r97.0<1;1,0>:f                                        //  ALU pipe: float; $609
        mov (16|M0)              r11.0<1>:hf   r88.0<1;1,0>:f                                        //  ALU pipe: float; $593
        mov (16|M0)              r11.16<1>:hf  r96.0<1;1,0>:f                                        //  ALU pipe: float; $594
        mov (16|M0)              r5.0<1>:hf    r89.0<1;1,0>:f                                        //  ALU pipe: float; $608

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     mul (1|M0)               acc0.0<1>:d   r1.7<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $627
(W)     add (1|M0)               r4.0<1>:q     r3.1<0;1,0>:q     r3.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $600
(W)     add (1|M0)               r9.0<1>:q     r3.1<0;1,0>:q     r8.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $615
(W)     macl (1|M0)              r2.0<1>:d     r1.7<0;1,0>:d     r1.6<0;1,0>:d                       //  ALU pipe: int; $629
(W)     mul (1|M0)               acc0.0<1>:d   r6.0<0;1,0>:d     r1.12<0;1,0>:uw  {I@5}              //  ALU pipe: int; $642
(W)     store.ugm.d64x8t.a64 (1|M0)  [r4:1]     r11:1              {A@2,$14} // ex_desc:0x0; desc:0x200C784 // $604
(W)     store.ugm.d64x8t.a64 (1|M0)  [r9:1]     r5:1               {A@1,$15} // ex_desc:0x0; desc:0x200C784 // $619
(W)     macl (1|M0)              r5.0<1>:d     r6.0<0;1,0>:d     r1.6<0;1,0>:d    {$15.src}          //  ALU pipe: int; $644
(W)     or (1|M0)                r1.7<1>:d     r126.0<0;1,0>:d   30:w                                //  ALU pipe: int; $656
(W)     shl (1|M0)               r3.0<1>:q     r2.0<0;1,0>:d     1:w               {I@4}             //  ALU pipe: int; $629
(W)     shl (1|M0)               r8.0<1>:q     r5.0<0;1,0>:d     1:w               {I@3}             //  ALU pipe: int; $644
(W)     or (1|M0)                r5.0<1>:d     r126.0<0;1,0>:d   31:w                                //  ALU pipe: int; $671

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r10.16<1>:hf  r98.0<1;1,0>:f                                        //  ALU pipe: float; $624
        mov (16|M0)              r7.16<1>:hf   r99.0<1;1,0>:f                                        //  ALU pipe: float; $639
        mov (16|M0)              r10.0<1>:hf   r90.0<1;1,0>:f                                        //  ALU pipe: float; $623
        mov (16|M0)              r7.0<1>:hf    r91.0<1;1,0>:f                                        //  ALU pipe: float; $638

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     mul (1|M0)               acc0.0<1>:d   r1.7<0;1,0>:d     r1.12<0;1,0>:uw  {I@4}              //  ALU pipe: int; $657
(W)     add (1|M0)               r4.0<1>:q     r3.1<0;1,0>:q     r3.0<0;1,0>:q    {Compacted,@4,$14.src} //  ALU pipe: int; $630
(W)     add (1|M0)               r9.0<1>:q     r3.1<0;1,0>:q     r8.0<0;1,0>:q    {Compacted,I@4}    //  ALU pipe: int; $645
(W)     macl (1|M0)              r2.0<1>:d     r1.7<0;1,0>:d     r1.6<0;1,0>:d                       //  ALU pipe: int; $659
(W)     mul (1|M0)               acc0.0<1>:d   r5.0<0;1,0>:d     r1.12<0;1,0>:uw  {I@5}              //  ALU pipe: int; $672
(W)     store.ugm.d64x8t.a64 (1|M0)  [r4:1]     r10:1              {A@2,$0} // ex_desc:0x0; desc:0x200C784 // $634
(W)     store.ugm.d64x8t.a64 (1|M0)  [r9:1]     r7:1               {A@1,$1} // ex_desc:0x0; desc:0x200C784 // $649
(W)     macl (1|M0)              r7.0<1>:d     r5.0<0;1,0>:d     r1.6<0;1,0>:d    {Compacted,$1.src} //  ALU pipe: int; $674
(W)     shl (1|M0)               r3.0<1>:q     r2.0<0;1,0>:d     1:w               {I@3}             //  ALU pipe: int; $659
(W)     shl (1|M0)               r8.0<1>:q     r7.0<0;1,0>:d     1:w               {I@2}             //  ALU pipe: int; $674

// Line 26:  }
(W)     mov (16|M0)              r127.0<1>:ud  r35.0<1;1,0>:ud                  {Compacted}          //  ALU pipe: int; $681

// Line 23:  const half2 out = convert_half2((float2)(sum[i][0][r], sum[i][1][r]));
        mov (16|M0)              r6.16<1>:hf   r101.0<1;1,0>:f                                       //  ALU pipe: float; $669
        mov (16|M0)              r11.0<1>:hf   r92.0<1;1,0>:f                                        //  ALU pipe: float; $653
        mov (16|M0)              r11.16<1>:hf  r100.0<1;1,0>:f                                       //  ALU pipe: float; $654
        mov (16|M0)              r6.0<1>:hf    r93.0<1;1,0>:f                                        //  ALU pipe: float; $668

// Line 24:  intel_sub_group_block_write_us2((__global ushort *)c + (row + 8 * i + r) * n + col, as_ushort2(out));
(W)     add (1|M0)               r4.0<1>:q     r3.1<0;1,0>:q     r3.0<0;1,0>:q    {Compacted,@3,$0.src} //  ALU pipe: int; $660
(W)     add (1|M0)               r9.0<1>:q     r3.1<0;1,0>:q     r8.0<0;1,0>:q    {Compacted,I@3}    //  ALU pipe: int; $675
(W)     store.ugm.d64x8t.a64 (1|M0)  [r4:1]     r11:1              {A@2,$2} // ex_desc:0x0; desc:0x200C784 // $664
(W)     store.ugm.d64x8t.a64 (1|M0)  [r9:1]     r6:1               {A@1,$3} // ex_desc:0x0; desc:0x200C784 // $679

// Line 26:  }
(W)     send.gtwy (1|M0)         null     r127  null:0  0x0            0x02000010           {EOT,$4} // wr:1+0, rd:0; end of thread // $681
L5632:
(W)     mov (16|M0)              null<1>:ud    0x991820EB:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x5BC9FC8B:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x0:ud                                                // 
(W)     mov (16|M0)              null<1>:ud    0x1:ud                                                // 


//.BankConflicts: 2
//.ByteRMWs: 3
//


//.numALUInst: 400
//.accSubDef: 0
//.accSubUse: 0
//.accSubCandidateDef: 0
//.accSubCandidateUse: 0
//
//
//.singlePipeAtOneDistNum: 5
//.allAtOneDistNum: 19
//.syncInstCount: 2
//.tokenReuseCount: 0
//.AfterWriteTokenDepCount: 5
//.AfterReadTokenDepCount: 32
